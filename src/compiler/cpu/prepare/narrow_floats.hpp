#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Computes with half and bfloat as float, rounding after each operation, and moves them as 16-bit
// integers. Few CPUs have either type, and LLVM emulates their vectors one lane at a time.
void lower_narrow_floats(llvm::Function& thread);

}  // namespace crosswarp::cpu
