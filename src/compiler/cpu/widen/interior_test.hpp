#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// Tests the ends of each index's range, so that `i + k < n` for many k takes two comparisons.
llvm::Value* widen_interior_test(Lanes& lanes, llvm::CallInst& call);

}  // namespace crosswarp::cpu
