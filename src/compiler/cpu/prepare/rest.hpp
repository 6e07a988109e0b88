#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace crosswarp::cpu {

// The code from an instruction to the end of what it dominates, or of its loop's turn.
class Rest {
 public:
  /// Splits blocks at both ends.
  explicit Rest(llvm::Instruction& first);

  bool holds(const llvm::Value* value) const;

  /// Whether later code uses a value of it, other than one that could be computed beforehand.
  bool leaves_value() const;

  /// Lets later code use either its values or those of a copy that leads to the same exits.
  void join(llvm::ValueToValueMapTy& copies) const;

  llvm::BasicBlock* before;
  llvm::SmallSetVector<llvm::BasicBlock*, 16> blocks;
  llvm::SmallSetVector<llvm::BasicBlock*, 16> exits;
  llvm::SmallVector<llvm::Instruction*> instructions;
  bool has_loop = false;
};

}  // namespace crosswarp::cpu
