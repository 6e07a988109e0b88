#include "compiler/cpu/hoist.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

class Hoister {
 public:
  explicit Hoister(llvm::BasicBlock& start) : start_(start) {}

  void visit(Instruction& instruction) {
    if (instruction.getType()->isVectorTy() || instruction.getType()->isIntegerTy(1)) return;
    if (instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load)) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction.getOperand(0));
      if (address && address->getParent() != &start_ && is_ready(*address)) hoist(*address);
      if (is_ready(instruction)) hoist(instruction);
    } else if (is_ready(instruction) && uses_hoisted(instruction) &&
               !instruction.mayReadOrWriteMemory() &&
               llvm::isSafeToSpeculativelyExecute(&instruction)) {
      hoist(instruction);
    }
  }

 private:
  bool is_ready(const Instruction& instruction) const {
    return llvm::all_of(instruction.operands(), [&](const llvm::Value* operand) {
      const auto* source = llvm::dyn_cast<Instruction>(operand);
      return !source || source->getParent() == &start_;
    });
  }

  bool uses_hoisted(const Instruction& instruction) const {
    return llvm::any_of(instruction.operands(), [&](llvm::Value* operand) {
      return hoisted_.contains(llvm::dyn_cast<Instruction>(operand));
    });
  }

  void hoist(Instruction& instruction) {
    const auto* twin = llvm::find_if(
        hoisted_, [&](const Instruction* other) { return other->isIdenticalTo(&instruction); });
    if (twin != hoisted_.end()) {
      instruction.replaceAllUsesWith(*twin);
      instruction.eraseFromParent();
      return;
    }
    instruction.moveBefore(start_.getTerminator()->getIterator());
    hoisted_.insert(&instruction);
  }

  llvm::BasicBlock& start_;
  llvm::SetVector<Instruction*> hoisted_;
};

}  // namespace

void hoist_launch_constants(llvm::Function& entry) {
  Hoister hoister(entry.getEntryBlock());
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&entry)) {
    if (block->isEntryBlock()) continue;
    for (Instruction& instruction : llvm::make_early_inc_range(*block)) hoister.visit(instruction);
  }
}

}  // namespace crosswarp::cpu
