#pragma once

namespace llvm {
class Module;
}

namespace crosswarp::cuda {

// Gives each function its own copy of threadIdx, blockIdx, blockDim and gridDim, filled from the
// IR's intrinsics. They can then be copied, bound and indexed as nvcc's can, and cost nothing.
void define_positions(llvm::Module& module);

}  // namespace crosswarp::cuda
