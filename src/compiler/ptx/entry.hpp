#pragma once

#include "core/lowered_kernel.hpp"
#include "core/ptx_abi.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::ptx {

/// Moves the kernel's code into the entry that the driver launches, where its parameters, positions
/// and messages follow core/ptx_abi.hpp. Fills in all of the image but its text.
llvm::Function& build_entry(llvm::Function& kernel, const LoweredKernel& lowered,
                            const Variant& variant, Image& image);

}  // namespace crosswarp::ptx
