#include "compiler/cpu/analysis/stages.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/frame.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

// Each adds a loop, and the time that LLVM takes grows with the square of their number.
constexpr std::size_t max_barriers = 64;

bool is_barrier(const Instruction& instruction) {
  return ir::intrinsic_called(instruction) == ir::Intrinsic::barrier;
}

bool starts_with_barrier(const BasicBlock* block) { return is_barrier(block->front()); }

// What differs between the warps of a group.
class Differences {
 public:
  explicit Differences(llvm::Function& warp) : post_dominators_(warp) {
    values.insert(context(warp, Context::warp));
    values.insert(context(warp, Context::private_memory));
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&warp);
    for (std::size_t known = 0; known != values.size();) {
      known = values.size();
      for (BasicBlock* block : order) {
        for (Instruction& instruction : *block) visit(instruction);
      }
    }
  }

  /// Those that can run after the block's branch, before its sides have met.
  Blocks blocks_under(BasicBlock& block) const {
    const auto* meeting = post_dominators_.getNode(&block)->getIDom();
    Blocks under;
    const auto add_successors = [&](BasicBlock* from) {
      for (BasicBlock* next : llvm::successors(from)) {
        if (!meeting || next != meeting->getBlock()) under.insert(next);
      }
    };
    add_successors(&block);
    for (std::size_t next = 0; next < under.size(); ++next) add_successors(under[next]);
    return under;
  }

  ValueSet values;  ///< With the blocks that only some warps may run, and the branches.

 private:
  bool differs(const Instruction& instruction) const {
    const auto is_own = [&](const llvm::Value* value) { return values.contains(value); };
    if (is_own(instruction.getParent())) return true;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      for (const BasicBlock* from : phi->blocks()) {
        if (is_own(from->getTerminator())) return true;
      }
    }
    if (instruction.isTerminator()) {
      return instruction.getNumSuccessors() > 1 && is_own(instruction.getOperand(0));
    }
    return llvm::any_of(instruction.operands(), is_own) ||
           (instruction.mayReadOrWriteMemory() && !is_barrier(instruction) &&
            !instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load));
  }

  void visit(Instruction& instruction) {
    if (values.contains(&instruction) || !differs(instruction)) return;
    values.insert(&instruction);
    if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
      values.insert_range(blocks_under(*instruction.getParent()));
    }
  }

  llvm::PostDominatorTree post_dominators_;
};

class StageFinder {
 public:
  explicit StageFinder(llvm::Function& warp) : warp_(warp) {}

  std::optional<Stages> find() {
    if (!cut_at_barriers() || !cut_at_branches()) return {};
    assign_blocks();
    std::vector<Stage> stages;
    for (auto& [head, blocks] : members_) {
      if (between_.contains(head)) continue;
      if (!close(*head, blocks)) return {};
      stages.push_back({head, blocks});
    }
    for (Stage& stage : stages) {
      stage.blocks.front() = stage.head->splitBasicBlock(stage.head->getFirstNonPHIIt(), "stage");
    }
    Differences differences(warp_);
    const auto is_unfit = [&](const Stage& stage) {
      return differences.values.contains(stage.head) || swaps(*stage.head, differences.values);
    };
    if (llvm::any_of(stages, is_unfit)) return {};
    return Stages{std::move(stages), std::move(differences.values)};
  }

 private:
  bool cut_at_barriers() {
    llvm::SmallVector<Instruction*> barriers;
    for (Instruction& instruction : llvm::instructions(warp_)) {
      if (ir::intrinsic_called(instruction) == ir::Intrinsic::yield) return false;
      if (is_barrier(instruction)) barriers.push_back(&instruction);
    }
    if (barriers.size() > max_barriers) return false;
    for (Instruction* barrier : barriers) barrier->getParent()->splitBasicBlock(barrier, "resume");
    return !barriers.empty();
  }

  bool cut_at_branches() {
    const Differences differences(warp_);
    llvm::SmallVector<Instruction*> cuts;
    for (BasicBlock& block : warp_) {
      if (starts_with_barrier(&block) && differences.values.contains(&block)) return false;
      Instruction* end = block.getTerminator();
      const bool steers = end->getNumSuccessors() > 1 && !differences.values.contains(end) &&
                          llvm::any_of(differences.blocks_under(block), starts_with_barrier);
      if (steers && !llvm::isa<llvm::BranchInst>(end)) return false;
      if (steers || end->getNumSuccessors() == 0) cuts.push_back(end);
    }
    BasicBlock& entry = warp_.getEntryBlock();
    entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "start");
    between_.insert(&entry);
    for (Instruction* end : cuts) {
      BasicBlock* own = end->getParent()->splitBasicBlock(end, "between");
      between_.insert(own);
      // An edge's own block is where its phis' values can be stored.
      for (unsigned side = 0; side < end->getNumSuccessors(); ++side) {
        llvm::SplitBlockPredecessors(end->getSuccessor(side), {own}, ".edge");
      }
    }
    return true;
  }

  void assign_blocks() {
    const llvm::LoopInfo loops{llvm::DominatorTree(warp_)};
    for (BasicBlock* block : llvm::ReversePostOrderTraversal(&warp_)) {
      llvm::SmallPtrSet<BasicBlock*, 2> before;
      for (BasicBlock* from : llvm::predecessors(block)) {
        if (BasicBlock* head = heads_.lookup(from)) before.insert(head);
      }
      const bool starts = before.size() != 1 || between_.contains(*before.begin()) ||
                          between_.contains(block) || starts_with_barrier(block) ||
                          (loops.isLoopHeader(block) &&
                           llvm::any_of(loops.getLoopFor(block)->blocks(), starts_with_barrier));
      BasicBlock* head = starts ? block : *before.begin();
      heads_[block] = head;
      members_[head].push_back(block);
    }
  }

  // Gives a stage its last block. False if it has several ways in or out.
  bool close(BasicBlock& head, llvm::SmallVector<BasicBlock*>& blocks) {
    BasicBlock* target = nullptr;
    Blocks last;
    for (BasicBlock* block : blocks) {
      for (BasicBlock* next : llvm::successors(block)) {
        if (next != &head && heads_.lookup(next) == &head) continue;
        if (next == &head || heads_.lookup(next) != next || (target && target != next))
          return false;
        target = next;
        last.insert(block);
      }
    }
    if (!target) return false;
    blocks.push_back(llvm::SplitBlockPredecessors(target, last.getArrayRef(), ".last"));
    return true;
  }

  // Such phis would have to be stored all at once.
  static bool swaps(const BasicBlock& head, const ValueSet& warps_own) {
    return llvm::any_of(head.phis(), [&](const llvm::PHINode& phi) {
      return llvm::any_of(phi.incoming_values(), [&](const llvm::Value* incoming) {
        const auto* other = llvm::dyn_cast<llvm::PHINode>(incoming);
        return other && other->getParent() == &head && warps_own.contains(other);
      });
    });
  }

  llvm::Function& warp_;
  llvm::DenseSet<const BasicBlock*> between_;  ///< Run once for the whole group.
  llvm::DenseMap<const BasicBlock*, BasicBlock*> heads_;
  llvm::MapVector<BasicBlock*, llvm::SmallVector<BasicBlock*>> members_;
};

}  // namespace

ValueSet find_warps_own(llvm::Function& warp) { return Differences(warp).values; }

std::optional<Stages> find_stages(llvm::Function& warp) { return StageFinder(warp).find(); }

}  // namespace crosswarp::cpu
