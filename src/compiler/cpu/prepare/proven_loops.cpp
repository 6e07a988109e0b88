#include "compiler/cpu/prepare/proven_loops.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/analysis/loop_facts.hpp"
#include "compiler/cpu/analysis/walk.hpp"
#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

constexpr const char* proof_name = "cw.proven";
// A longer turn gains little, and its copy takes long to compile.
constexpr std::size_t max_loop_size = 100;

struct WalkedOffset {
  Walk walk;
  llvm::SmallVector<Instruction*, 2> accesses;
};

/// `do { ... } while (++counter < bound)`, or with `!=`.
struct CountedLoop {
  llvm::Loop* loop;
  llvm::PHINode* counter;
  Value* bound;
  llvm::CmpInst::Predicate repeats;
  llvm::SmallMapVector<Value*, WalkedOffset, 4> offsets{};
};

void mark_proven(Instruction& instruction) {
  instruction.setMetadata(proof_name, llvm::MDNode::get(instruction.getContext(), {}));
}

std::optional<CountedLoop> as_counted(llvm::Loop& loop) {
  const llvm::ICmpInst* test = loop.isInnermost() ? loop.getLatchCmpInst() : nullptr;
  if (!test || !loop.isLoopExiting(loop.getLoopLatch())) return {};
  const std::optional<Walk> next = walk_of(test->getOperand(0), loop);
  const auto repeats = repeating_predicate(loop, *test);
  if (!next || next->step != 1 || !loop.isLoopInvariant(test->getOperand(1)) ||
      next->counter->getIncomingValueForBlock(loop.getLoopLatch()) != test->getOperand(0) ||
      (!llvm::ICmpInst::isLT(repeats) && repeats != llvm::CmpInst::ICMP_NE)) {
    return {};
  }
  return CountedLoop{&loop, next->counter, test->getOperand(1), repeats};
}

// With one extension at most, a wrap in any turn shows in the last turn's value.
bool wraps_visibly(const Walk& walk) {
  return llvm::count_if(walk.chain, llvm::IsaPred<llvm::CastInst>) <= 1 &&
         llvm::none_of(walk.chain, llvm::IsaPred<llvm::TruncInst, llvm::CallInst>);
}

bool find_walks(CountedLoop& counted) {
  std::size_t size = 0;
  for (BasicBlock* block : counted.loop->blocks()) {
    for (Instruction& each : *block) {
      if (is_stop(each) || ++size > max_loop_size) return false;
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(each)) continue;
      const Address address = address_of(each);
      const std::optional<Walk> walk = walk_of(address.offset, *counted.loop);
      if (!llvm::isa<llvm::Argument>(address.root) || !walk || walk->counter != counted.counter ||
          !wraps_visibly(*walk)) {
        continue;
      }
      counted.offsets[address.offset].walk = *walk;
      counted.offsets[address.offset].accesses.push_back(&each);
    }
  }
  return !counted.offsets.empty();
}

class LoopProver {
 public:
  LoopProver(const CountedLoop& counted, bool is_guarded)
      : counted_(counted),
        loop_(*counted.loop),
        is_guarded_(is_guarded),
        builder_(loop_.getLoopPreheader()->getTerminator()) {}

  void add_version(llvm::LoopInfo& loops, llvm::DominatorTree& dominators) {
    BasicBlock* before = loop_.getLoopPreheader();
    Value* is_proven = prove();
    BasicBlock* unproven = llvm::SplitBlock(before, before->getTerminator(), &dominators, &loops);
    llvm::SmallVector<BasicBlock*> blocks;
    llvm::Loop& copy = *llvm::cloneLoopWithPreheader(unproven, before, &loop_, copies_, ".proven",
                                                     &loops, &dominators, blocks);
    llvm::remapInstructionsInBlocks(blocks, copies_);
    before->getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(before).CreateCondBr(
        is_proven, blocks.front(), unproven,
        llvm::MDBuilder(before->getContext()).createLikelyBranchWeights());
    join_exits();
    count_from_zero(copy);
    fetch_later_stretches(copy);
  }

 private:
  Value* copy_of(Value* value) {
    Value* copy = copies_.lookup(value);
    return copy ? copy : value;
  }

  Value* value_at(const Walk& walk, Value* count) {
    Value* moving = walk.counter;
    for (Instruction* link : walk.chain) {
      Instruction* copy = builder_.Insert(link->clone());
      copy->replaceUsesOfWith(std::exchange(moving, link), std::exchange(count, copy));
      copy->dropPoisonGeneratingFlags();
    }
    return count;
  }

  // The counter itself stops at its bound.
  bool may_wrap(const Walk& walk) const {
    const bool is_signed = counted_.repeats == llvm::CmpInst::ICMP_SLT;
    return counted_.repeats == llvm::CmpInst::ICMP_NE || walk.chain.empty() ||
           walk.chain.front()->getOpcode() != (is_signed ? Instruction::SExt : Instruction::ZExt);
  }

  Value* prove() {
    Value* first = counted_.counter->getIncomingValueForBlock(loop_.getLoopPreheader());
    Value* last = builder_.CreateSub(counted_.bound, llvm::ConstantInt::get(first->getType(), 1));
    last_turn_ = builder_.CreateZExt(builder_.CreateSub(last, first), builder_.getInt64Ty());
    Value* holds =
        builder_.CreateAnd(builder_.CreateICmp(counted_.repeats, first, counted_.bound),
                           builder_.CreateICmpULT(last_turn_, builder_.getInt64(max_short_turns)));
    for (const auto& [offset, walked] : counted_.offsets) {
      Value* start = starts_[offset] = value_at(walked.walk, first);
      Value* end = at_turn(offset, last_turn_);
      if (may_wrap(walked.walk)) {
        holds = builder_.CreateAnd(holds, builder_.CreateICmpEQ(end, value_at(walked.walk, last)));
      }
      for (Instruction* access : walked.accesses) {
        if (is_guarded_) holds = builder_.CreateAnd(holds, are_within(*access, start, end));
      }
    }
    return holds;
  }

  Value* at_turn(Value* offset, Value* turn) {
    Value* step = builder_.getInt64(counted_.offsets.find(offset)->second.walk.step);
    return builder_.CreateAdd(starts_[offset], builder_.CreateMul(turn, step));
  }

  Value* are_within(Instruction& access, Value* start, Value* end) {
    const Address address = address_of(access);
    Value* bytes = load_invariant(
        builder_, builder_.getInt64Ty(), context(*access.getFunction(), Context::buffers),
        llvm::cast<llvm::Argument>(address.root)->getArgNo() * sizeof(Buffer) +
            offsetof(Buffer, bytes));
    Value* constant = builder_.getInt64(address.constant);
    return builder_.CreateICmpULT(
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, builder_.CreateAdd(start, constant),
                                       builder_.CreateAdd(end, constant)),
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bytes,
                                       builder_.getInt64(ir::accessed_bytes(access) - 1)));
  }

  void join_exits() {
    llvm::SmallVector<llvm::Loop::Edge> exits;
    loop_.getExitEdges(exits);
    for (const auto& [from, to] : exits) {
      for (llvm::PHINode& phi : to->phis()) {
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(from)),
                        llvm::cast<BasicBlock>(copy_of(from)));
      }
    }
  }

  // As nothing wraps, one wide counter can serve the loop's test and all its walks.
  void count_from_zero(llvm::Loop& copy) {
    builder_.SetInsertPoint(copy.getHeader(), copy.getHeader()->begin());
    llvm::PHINode* turn = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    builder_.SetInsertPoint(copy.getHeader()->getFirstInsertionPt());
    for (const auto& [offset, walked] : counted_.offsets) {
      copy_of(offset)->replaceAllUsesWith(at_turn(offset, turn));
      for (Instruction* access : walked.accesses) {
        if (is_guarded_) mark_proven(*llvm::cast<Instruction>(copy_of(access)));
      }
    }
    auto& latch = *llvm::cast<llvm::BranchInst>(copy.getLoopLatch()->getTerminator());
    builder_.SetInsertPoint(&latch);
    turn->addIncoming(builder_.getInt64(0), copy.getLoopPreheader());
    turn->addIncoming(builder_.CreateAdd(turn, builder_.getInt64(1)), latch.getParent());
    if (latch.getSuccessor(0) != copy.getHeader()) latch.swapSuccessors();
    latch.setCondition(builder_.CreateICmpNE(turn, last_turn_));
    mark_proven(latch);
  }

  // The next threads' stretches usually follow this one's. A CPU's own prefetcher loses ground each
  // time that it mispredicts a loop's end.
  void fetch_later_stretches(llvm::Loop& copy) {
    builder_.SetInsertPoint(copy.getLoopPreheader()->getTerminator());
    for (const auto& [offset, walked] : counted_.offsets) {
      Value* root = address_of(*walked.accesses.front()).root;
      for (const std::int64_t distance : {2048, 2048 + 64}) {
        Value* ahead = create_address(builder_, {root, starts_[offset], distance});
        create_prefetch(builder_, ahead);
      }
    }
  }

  const CountedLoop& counted_;
  llvm::Loop& loop_;
  bool is_guarded_;
  llvm::IRBuilder<> builder_;
  llvm::ValueToValueMapTy copies_;
  llvm::DenseMap<Value*, Value*> starts_;  ///< Each offset's value in the first turn.
  Value* last_turn_ = nullptr;             ///< Its number, from zero.
};

}  // namespace

bool add_proven_loops(llvm::Function& thread, const Variant& variant) {
  llvm::DominatorTree dominators(thread);
  llvm::LoopInfo loops(dominators);
  bool found = false;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    std::optional<CountedLoop> counted = as_counted(*loop);
    if (!counted || !find_walks(*counted)) continue;
    LoopProver(*counted, !variant.unguarded).add_version(loops, dominators);
    dominators.recalculate(thread);
    found = true;
  }
  return found;
}

bool is_proven_within(const Instruction& access) { return access.hasMetadata(proof_name); }

bool is_proven_short(const llvm::Loop& loop) {
  return loop.getLoopLatch()->getTerminator()->hasMetadata(proof_name);
}

}  // namespace crosswarp::cpu
