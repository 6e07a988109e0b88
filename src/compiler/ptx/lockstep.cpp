#include "compiler/ptx/lockstep.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ptx/cooperation.hpp"
#include "compiler/ptx/sources.hpp"
#include "core/limits.hpp"

namespace crosswarp::ptx {
namespace {

using ir::Intrinsic;
using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

// An access's address in bytes, as a constant plus multiples of values.
struct Sum {
  explicit Sum(Instruction& access) { add(llvm::getLoadStorePointerOperand(&access), 1); }

  void add(Value* value, std::int64_t factor) {
    Value* left = nullptr;
    Value* right = nullptr;
    llvm::SmallMapVector<Value*, llvm::APInt, 4> indices;
    llvm::APInt offset(64, 0);
    const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(value);
    if (element && element->collectOffset(element->getDataLayout(), 64, indices, offset)) {
      add(element->getOperand(0), factor);
      constant += offset.getSExtValue() * factor;
      for (const auto& [index, scale] : indices) add(index, scale.getSExtValue() * factor);
    } else if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value)) {
      constant += known->getSExtValue() * factor;
    } else if (match(value, m_ZExtOrSExt(m_Value(left)))) {
      add(left, factor);
    } else if (match(value, m_AddLike(m_Value(left), m_Value(right))) && ++expanded < 16) {
      add(left, factor);
      add(right, factor);
    } else {
      terms[value] += factor;
      if (terms[value] == 0) terms.erase(value);
    }
  }

  bool is_zero() const { return terms.empty() && constant == 0; }

  llvm::SmallMapVector<Value*, std::int64_t, 4> terms;
  std::int64_t constant = 0;
  unsigned expanded = 0;
};

// `if (i < n) s[i] += s[i + n]`: what is read lies beyond all that is written.
bool folds_in_half(Instruction& load, Instruction& store) {
  BasicBlock* block = store.getParent();
  const BasicBlock* fork = block->getSinglePredecessor();
  Value* index = nullptr;
  Value* limit = nullptr;
  llvm::CmpPredicate order;
  BasicBlock* if_true = nullptr;
  if (load.getParent() != block || !fork ||
      !match(fork->getTerminator(), m_Br(m_ICmp(order, m_Value(index), m_Value(limit)),
                                         m_BasicBlock(if_true), m_BasicBlock()))) {
    return false;
  }
  if (if_true != block) order = llvm::ICmpInst::getInversePredicate(order);
  if (llvm::ICmpInst::isGT(order)) std::swap(index, limit);
  const std::int64_t stride = Sum(store).terms.lookup(index);
  if (stride <= 0 || !llvm::ICmpInst::isStrictPredicate(order)) return false;
  Sum gap(load);
  gap.add(llvm::getLoadStorePointerOperand(&store), -1);
  gap.add(limit, -stride);
  return gap.is_zero();
}

// Each iteration moves on by a warp's worth of elements or more.
bool strides_past_other_lanes(Instruction& access, const llvm::Loop& loop) {
  return llvm::all_of(Sum(access).terms, [&](const auto& term) {
    if (loop.isLoopInvariant(term.first)) return true;
    auto* counter = llvm::dyn_cast<llvm::PHINode>(term.first);
    llvm::BinaryOperator* next = nullptr;
    Value* first = nullptr;
    Value* step = nullptr;
    if (!counter || !llvm::matchSimpleRecurrence(counter, next, first, step)) return false;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(step);
    const Intrinsic kind = ir::intrinsic_called(*step);
    return known ? known->getValue().abs().uge(warp_size)
                 : kind == Intrinsic::group_size || kind == Intrinsic::launch_group_size;
  });
}

class Synchroniser {
 public:
  Synchroniser(llvm::Function& kernel, Lockstep lockstep)
      : lockstep_(lockstep), dominators_(kernel), post_dominators_(kernel), loops_(dominators_) {
    for (Instruction& instruction : llvm::instructions(kernel)) {
      if (is_barrier(instruction)) barriers_.push_back(&instruction);
      const bool reads_news = instruction.isVolatile() || instruction.isAtomic();
      polls_ |=
          reads_news && !instruction.use_empty() && loops_.getLoopFor(instruction.getParent());
      takes_locks_ |= may_take_a_lock(instruction) && loops_.getLoopFor(instruction.getParent());
      if (Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
        Value* object = ir::object_of(pointer);
        if (relies_on_order(instruction, object ? *object : *pointer)) {
          objects_[&instruction] = object;
        }
      }
    }
  }

  // Each barrier that is added settles some of the conflicts, until none is left.
  void order_after_earlier_accesses(Instruction& access) {
    // Lanes that wait for each other's locks were written to run apart, and must.
    if (!objects_.contains(&access) || (takes_locks_ && lockstep_ == Lockstep::volatile_memory))
      return;
    llvm::SmallPtrSet<Instruction*, 4> settled;
    while (Instruction* earlier = find_conflict(access, settled)) {
      settled.insert(earlier);
      Instruction& place = place_between(*earlier, access);
      const bool whole_group = overwrites_input(*earlier, access) && all_threads_reach(place);
      llvm::IRBuilder<>(&place).CreateCall(&ir::declare(
          *place.getModule(), whole_group ? Intrinsic::barrier : Intrinsic::warp_barrier));
    }
  }

 private:
  bool relies_on_order(const Instruction& access, const Value& memory) const {
    if (llvm::isa<llvm::AllocaInst>(memory)) return false;
    if (lockstep_ == Lockstep::volatile_memory) return access.isVolatile() && !access.isAtomic();
    return access.isVolatile() || access.isAtomic() || ir::is_group_memory(memory);
  }

  Instruction* find_conflict(Instruction& access,
                             const llvm::SmallPtrSetImpl<Instruction*>& settled) const {
    llvm::SetVector<BasicBlock*> blocks;
    const auto scan_back = [&](Instruction* from, BasicBlock* block) -> Instruction* {
      for (; from; from = from->getPrevNode()) {
        if (is_barrier(*from) || ir::intrinsic_called(*from) == Intrinsic::warp_barrier) {
          return nullptr;
        }
        if (!settled.contains(from) && conflict(*from, access)) return from;
      }
      blocks.insert_range(llvm::predecessors(block));
      return nullptr;
    };
    Instruction* found = scan_back(access.getPrevNode(), access.getParent());
    for (std::size_t next = 0; !found && next < blocks.size(); ++next) {
      found = scan_back(blocks[next]->getTerminator(), blocks[next]);
    }
    return found;
  }

  bool conflict(Instruction& earlier, Instruction& later) const {
    const auto known = objects_.find(&earlier);
    if (known == objects_.end()) return false;
    const Value* object = objects_.lookup(&later);
    if (object && known->second && object != known->second) return false;
    const bool reads_first = llvm::isa<llvm::LoadInst>(earlier);
    const bool reads_then = llvm::isa<llvm::LoadInst>(later);
    const llvm::Loop* loop = loops_.getLoopFor(later.getParent());
    if (reads_first && reads_then) return false;
    // One piece of code that fills an array gives each element to one lane.
    if (!reads_first && !reads_then) {
      return earlier.getParent() != later.getParent() &&
             (!loop || loop != loops_.getLoopFor(earlier.getParent()));
    }
    Sum gap(later);
    gap.add(llvm::getLoadStorePointerOperand(&earlier), -1);
    if (!gap.is_zero()) return reads_then || !folds_in_half(earlier, later);
    // A thread's own element, unless lanes hand it on through a warp operation or a loop.
    if (earlier.getParent() != later.getParent()) return true;
    if (!earlier.comesBefore(&later)) return !loop || !strides_past_other_lanes(later, *loop);
    return llvm::any_of(llvm::make_range(earlier.getIterator(), later.getIterator()),
                        is_warp_operation);
  }

  // A place on every path from one to the other, where the lanes of both are together.
  Instruction& place_between(Instruction& earlier, Instruction& later) const {
    BasicBlock* common =
        dominators_.findNearestCommonDominator(earlier.getParent(), later.getParent());
    if (common == later.getParent()) return later;
    const llvm::DomTreeNode* node = dominators_.getNode(later.getParent());
    while (node->getIDom()->getBlock() != common) node = node->getIDom();
    BasicBlock* towards = node->getBlock();
    const llvm::Loop* loop = loops_.getLoopFor(common);
    const bool follows_at_once = towards->getSinglePredecessor() || loops_.isLoopHeader(towards);
    if (follows_at_once && (!loop || loop->contains(towards))) return *common->getTerminator();
    return *towards->getFirstNonPHIIt();
  }

  // Not the next tile of a double buffer, which comes from device memory.
  bool overwrites_input(Instruction& earlier, Instruction& later) const {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&later);
    const Value* object = objects_.lookup(&later);
    if (lockstep_ != Lockstep::group_memory_too || !store || !llvm::isa<llvm::LoadInst>(earlier) ||
        !object || !ir::is_group_memory(*object)) {
      return false;
    }
    const auto sources = sources_of(store->getValueOperand());
    return sources.contains(&earlier) || !loops_.getLoopFor(store->getParent()) ||
           llvm::any_of(sources, [](const Instruction* each) { return is_warp_operation(*each); });
  }

  // They do if they all reach one of the kernel's own barriers, and always go on from there to it.
  bool all_threads_reach(const Instruction& place) const {
    const BasicBlock* block = place.getParent();
    return !polls_ && llvm::any_of(barriers_, [&](const Instruction* barrier) {
      return dominators_.dominates(barrier, &place) &&
             post_dominators_.dominates(block, barrier->getParent()) &&
             loops_.getLoopFor(block) == loops_.getLoopFor(barrier->getParent());
    });
  }

  Lockstep lockstep_;
  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree post_dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallVector<Instruction*> barriers_;
  llvm::DenseMap<const Instruction*, const Value*> objects_;  ///< Of accesses that rely on order.
  bool takes_locks_ = false;
  bool polls_ = false;  ///< A warp may be waiting for another, which a new barrier would stop.
};

}  // namespace

void keep_lanes_in_step(llvm::Function& kernel, Lockstep lockstep) {
  Synchroniser synchroniser(kernel, lockstep);
  for (BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
    for (Instruction& instruction : *block) synchroniser.order_after_earlier_accesses(instruction);
  }
}

}  // namespace crosswarp::ptx
