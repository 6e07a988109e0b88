// Moving a value's computation up, to before a stretch of code that it was in.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instruction.h>

namespace crosswarp::cpu {

/// The instructions of that stretch.
using Inside = llvm::SmallPtrSet<const llvm::Value*, 32>;

/// Whether it may run earlier, and for lanes that would not have reached it.
bool can_move(const llvm::Instruction& instruction);

bool can_compute_first(const llvm::Value* value, const Inside& inside, unsigned depth = 12);

/// Takes what it moves out of `inside`.
void compute_before(llvm::Value* value, llvm::Instruction& place, Inside& inside);

}  // namespace crosswarp::cpu
