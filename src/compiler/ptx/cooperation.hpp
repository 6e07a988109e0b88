#pragma once

#include <llvm/IR/Instructions.h>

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

/// A lane that holds a lock must not be made to wait for those that want it.
inline bool may_take_a_lock(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
         !instruction.use_empty();
}

}  // namespace crosswarp::ptx
