// How arguments reach a kernel: from the host, and from a kernel that launches it.
#pragma once

#include "compiler/cuda/signature.hpp"

namespace llvm {
class CallInst;
class Function;
}  // namespace llvm

namespace crosswarp::cuda {

/// Adds the kernel IR's entry function, which puts the arguments together and calls `kernel`.
llvm::Function& add_entry_point(llvm::Function& kernel, const KernelInterface& interface);

/// Clang's code for `<<<...>>>` fills a buffer with the arguments and calls this, with the kernel
/// first.
inline constexpr const char* launch_function = "cudaLaunchDevice";

/// Replaces such a call with the `__cw_launch` service.
void lower_launch(llvm::CallInst& launch, const KernelInterface& child);

}  // namespace crosswarp::cuda
