#pragma once

#include "compiler/cpu/analysis/shape_analysis.hpp"

namespace crosswarp::cpu {

/// A stride that is known only at run time, and the value that makes an access contiguous.
struct UnitStride {
  llvm::Instruction* product;  ///< Of the stride and a value that steps with the lanes.
  llvm::Value* stride;
  std::uint64_t likely;
};

// Guesses that an address such as `x + i * stride + j * other` is that of a general array, whose
// last stride is usually one. In `x + i * width + j`, it is `j` that has that role.
std::optional<UnitStride> guess_unit_stride(llvm::Instruction& access, const ShapeAnalysis& shapes);

}  // namespace crosswarp::cpu
