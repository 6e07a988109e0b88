#pragma once

#include <llvm/IR/Instruction.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ptx {

inline bool is_barrier(const llvm::Instruction& instruction) {
  return ir::intrinsic_called(instruction) == ir::Intrinsic::barrier;
}

/// Whether it needs a member mask.
inline bool is_warp_operation(const llvm::Instruction& instruction) {
  const ir::Intrinsic kind = ir::intrinsic_called(instruction);
  return ir::is_warp_operation(kind) && kind != ir::Intrinsic::opaque_zero;
}

}  // namespace crosswarp::ptx
