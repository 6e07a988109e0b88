#include "compiler/cpu/hoist.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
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

constexpr const char* mark_name = "cw.over_warps";
constexpr std::uint64_t rarest_share = 8;  // A block must run for one warp in this many.

void hoist_from(llvm::Loop& loop, const llvm::LoopInfo& loops,
                const llvm::BlockFrequencyInfo& frequencies) {
  llvm::BasicBlock* before = loop.getLoopPredecessor();
  if (!before) return;
  const auto frequency = [&](const llvm::BasicBlock* block) {
    return frequencies.getBlockFreq(block).getFrequency();
  };
  llvm::SetVector<Instruction*> constants;
  llvm::LoopBlocksRPO order(&loop);
  order.perform(&loops);
  for (llvm::BasicBlock* block : order) {
    if (frequency(block) < frequency(loop.getHeader()) / rarest_share) continue;
    for (Instruction& each : *block) {
      const auto is_constant = [&](llvm::Value* operand) {
        return !operand->getType()->isVectorTy() &&
               (loop.isLoopInvariant(operand) ||
                constants.contains(llvm::cast<Instruction>(operand)));
      };
      if (each.getType()->isIntOrPtrTy() && !each.mayReadOrWriteMemory() &&
          llvm::all_of(each.operands(), is_constant) && llvm::isSafeToSpeculativelyExecute(&each)) {
        constants.insert(&each);
      }
    }
  }
  // A comparison costs no more than testing its saved result.
  llvm::SmallPtrSet<const llvm::Value*, 16> needed;
  Instruction* place = before->getTerminator();
  for (Instruction* each : llvm::reverse(constants)) {
    if (each->getType()->isIntegerTy(1) && !needed.contains(each)) continue;
    needed.insert_range(each->operand_values());
    each->moveBefore(place->getIterator());
    place = each;
  }
}

}  // namespace

void mark_loop_over_warps(Instruction& latch) {
  latch.setMetadata(mark_name, llvm::MDNode::get(latch.getContext(), {}));
}

void hoist_group_constants(llvm::Function& entry) {
  const auto is_marked = [](const llvm::BasicBlock& block) {
    return block.getTerminator()->hasMetadata(mark_name);
  };
  if (llvm::none_of(entry, is_marked)) return;
  const llvm::LoopInfo loops{llvm::DominatorTree(entry)};
  const llvm::BranchProbabilityInfo odds(entry, loops);
  const llvm::BlockFrequencyInfo frequencies(entry, odds, loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::BasicBlock* latch = loop->getLoopLatch();
    if (latch && is_marked(*latch)) hoist_from(*loop, loops, frequencies);
  }
}

void hoist_launch_constants(llvm::Function& entry) {
  Hoister hoister(entry.getEntryBlock());
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&entry)) {
    if (block->isEntryBlock()) continue;
    for (Instruction& instruction : llvm::make_early_inc_range(*block)) hoister.visit(instruction);
  }
}

}  // namespace crosswarp::cpu
