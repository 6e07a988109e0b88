#pragma once

#include "compiler/cpu/widen/lanes.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {

/// Widens a call of a kernel intrinsic. A warp is a vector, so these are register operations.
void widen_intrinsic(Lanes& lanes, llvm::CallInst& call);

/// `operation` over the active lanes of a vector, as a scalar.
llvm::Value* reduce_active(Lanes& lanes, ir::WarpOp operation, llvm::Value* vector);

}  // namespace crosswarp::cpu
