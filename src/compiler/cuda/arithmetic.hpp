#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cuda {

// Gives the user's shifts and conversions NVIDIA's results where C++ has none and the kernel IR's
// are different. Kernels rely on them, as in `~0u >> (32 - lane)`.
void follow_nvidias_arithmetic(llvm::Function& function);

}  // namespace crosswarp::cuda
