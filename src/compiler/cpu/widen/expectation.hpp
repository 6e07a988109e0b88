// Testing at run time that a varying value has its likely shape.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

struct Expectation {
  llvm::Value* holds = nullptr;  ///< Whether all lanes are as expected.
  Values leaders;                ///< Valid if so.
};

/// Uses scalars alone where it can: `min(i, n)` steps as `i` does if the last lane is within n.
Expectation expect_likely_shape(Lanes& lanes, llvm::Value* value);

/// Computes the value's vector afresh, for when that test fails. The usual path then needs none.
llvm::Value* vector_when_unexpected(Lanes& lanes, llvm::Value* value);

}  // namespace crosswarp::cpu
