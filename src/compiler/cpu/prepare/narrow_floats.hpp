#pragma once

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::cpu {

// Computes with half and bfloat as float, rounding after each operation, and moves them as 16-bit
// integers. Few CPUs have either type, and LLVM emulates their vectors one lane at a time.
void lower_narrow_floats(llvm::Function& thread);

/// Between a float and the 16 bits of a bfloat, rounding to nearest.
llvm::Value* float_from_bfloat_bits(llvm::IRBuilderBase& builder, llvm::Value* bits);
llvm::Value* bfloat_bits_from_float(llvm::IRBuilderBase& builder, llvm::Value* value);

}  // namespace crosswarp::cpu
