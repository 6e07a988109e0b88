#pragma once

#include "core/lowered_kernel.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::ir {

/// Finds what a launch must know of the kernel, and which parameters it writes.
/// Refuses a kernel whose group or private memory is beyond the limits.
KernelTraits analyse_kernel(llvm::Function& kernel, std::vector<Parameter>& parameters);

}  // namespace crosswarp::ir
