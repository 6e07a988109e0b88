#include "compiler/cpu/frame.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

#include "compiler/cpu/thread_function.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;
using Uses = llvm::SmallVector<llvm::Use*>;

constexpr unsigned max_recomputed = 4;

// A phi uses its operand at the end of the block that it comes from.
Instruction* place_of(const llvm::Use& use) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : llvm::cast<Instruction>(use.getUser());
}

Blocks blocks_entered_live(const Instruction& value) {
  Blocks live;
  const auto add_live = [&](BasicBlock* block) {
    if (block != value.getParent()) live.insert(block);
  };
  for (const llvm::Use& use : value.uses()) add_live(place_of(use)->getParent());
  for (std::size_t next = 0; next < live.size(); ++next) {
    llvm::for_each(llvm::predecessors(live[next]), add_live);
  }
  return live;
}

// The uses that can be reached from a resume point without passing `value` again.
Uses uses_across_stops(Instruction& value, const Blocks& resumes) {
  const Blocks live = blocks_entered_live(value);
  Blocks resumed;
  for (BasicBlock* block : live) {
    if (resumes.contains(block)) resumed.insert(block);
  }
  for (std::size_t next = 0; next < resumed.size(); ++next) {
    for (BasicBlock* successor : llvm::successors(resumed[next])) {
      if (live.contains(successor)) resumed.insert(successor);
    }
  }
  Uses uses;
  for (llvm::Use& use : value.uses()) {
    if (resumed.contains(place_of(use)->getParent())) uses.push_back(&use);
  }
  return uses;
}

/// Without `warps_own`, every value is the warp's own.
bool is_at_hand(const Value* value, const ValueSet* warps_own) {
  return !llvm::isa<Instruction>(value) || (warps_own && !warps_own->contains(value));
}

// Whether a few cheap instructions give `value` from what is at hand.
bool is_recomputable(const Value* value, const ValueSet* warps_own, unsigned& budget) {
  if (is_at_hand(value, warps_own)) return true;
  const auto* instruction = llvm::cast<Instruction>(value);
  const bool is_cheap = llvm::isa<llvm::CastInst, llvm::GetElementPtrInst, llvm::InsertElementInst,
                                  llvm::ShuffleVectorInst, llvm::BinaryOperator>(instruction) ||
                        instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load);
  if (!is_cheap || instruction->isIntDivRem() || budget == 0) return false;
  --budget;
  return llvm::all_of(instruction->operands(), [&](const Value* operand) {
    return is_recomputable(operand, warps_own, budget);
  });
}

bool is_live_after(const Instruction& value, const Instruction& point) {
  const Blocks live = blocks_entered_live(value);
  return llvm::any_of(llvm::successors(point.getParent()),
                      [&](const BasicBlock* next) { return llvm::is_contained(live, next); }) ||
         llvm::any_of(value.uses(), [&](const llvm::Use& use) {
           return place_of(use)->getParent() == point.getParent() &&
                  point.comesBefore(place_of(use));
         });
}

// Saves a value once, where it is made, so that a loop's stops do not save it again and again.
class Frame {
 public:
  Frame(llvm::Function& warp, ValueSet* warps_own)
      : builder_(warp.getContext()),
        memory_(context(warp, Context::frame)),
        warps_own_(warps_own) {}

  std::uint64_t size() const { return llvm::alignTo(size_, scratch_alignment); }
  bool holds(const Value* value) const { return slots_.contains(value); }

  void save(Instruction& value) { save_in(new_slot(value), value); }

  // Replaces a phi by a place in the frame. An accumulator's `next` value is made in that place,
  // so that going round copies nothing.
  void save_in_place(llvm::PHINode& phi, std::optional<unsigned> next) {
    const Slot slot = new_slot(phi);
    for (unsigned index = 0; index < phi.getNumIncomingValues(); ++index) {
      if (index == next) {
        save_in(slot, *llvm::cast<Instruction>(phi.getIncomingValue(index)));
        continue;
      }
      BasicBlock* from = phi.getIncomingBlock(index);
      if (!from->getSingleSuccessor()) from = llvm::SplitEdge(from, phi.getParent());
      builder_.SetInsertPoint(from->getTerminator());
      store(phi.getIncomingValue(index), slot);
    }
    slots_[&phi] = slot;
    restore(phi, llvm::to_vector(llvm::make_pointer_range(phi.uses())));
    slots_.erase(&phi);
    if (warps_own_) warps_own_->erase(&phi);
    phi.eraseFromParent();
  }

  /// Recomputes a value that it does not hold.
  void restore(Instruction& value, llvm::ArrayRef<llvm::Use*> uses) {
    // A phi may list one block twice, and must then get one value.
    llvm::DenseMap<Instruction*, Value*> restored;
    for (llvm::Use* use : uses) {
      builder_.SetInsertPoint(place_of(*use));
      Value*& again = restored[place_of(*use)];
      if (!again) again = holds(&value) ? load(value) : recompute(&value);
      use->set(again);
    }
  }

 private:
  struct Slot {
    std::uint64_t offset = 0;
    llvm::Type* type = nullptr;
    llvm::Align align;
  };

  // LLVM would unpack a vector of bits one at a time, so conditions are kept as bytes.
  Slot new_slot(const Instruction& value) {
    llvm::Type* type = value.getType();
    if (type->isIntOrIntVectorTy(1)) type = type->getWithNewBitWidth(8);
    const std::uint64_t bytes = value.getDataLayout().getTypeStoreSize(type);
    const llvm::Align align(std::min(llvm::bit_ceil(bytes), scratch_alignment));
    size_ = llvm::alignTo(size_, align) + bytes;
    return {size_ - bytes, type, align};
  }

  Value* own(Value* made) {
    if (warps_own_) warps_own_->insert(made);
    return made;
  }

  Value* recompute(Value* value) {
    if (is_at_hand(value, warps_own_)) return value;
    Instruction* copy = llvm::cast<Instruction>(value)->clone();
    for (llvm::Use& operand : copy->operands()) operand.set(recompute(operand));
    return own(builder_.Insert(copy));
  }

  Value* address(const Slot& slot) {
    return builder_.CreatePtrAdd(memory_, builder_.getInt64(slot.offset));
  }

  void store(Value* value, const Slot& slot) {
    if (value->getType() != slot.type) value = builder_.CreateSExt(value, slot.type);
    builder_.CreateAlignedStore(value, address(slot), slot.align);
  }

  Value* load(const Value& value) {
    const Slot slot = slots_.lookup(&value);
    Value* loaded = own(builder_.CreateAlignedLoad(slot.type, address(slot), slot.align));
    return value.getType() == slot.type ? loaded : own(builder_.CreateIsNeg(loaded));
  }

  void save_in(const Slot& slot, Instruction& value) {
    builder_.SetInsertPoint(*value.getInsertionPointAfterDef());
    store(&value, slot);
    slots_[&value] = slot;
  }

  llvm::IRBuilder<> builder_;
  Value* memory_;
  ValueSet* warps_own_;
  llvm::DenseMap<const Value*, Slot> slots_;
  std::uint64_t size_ = 0;
};

bool is_sibling(const llvm::PHINode& phi, const Value* value) {
  const auto* other = llvm::dyn_cast<llvm::PHINode>(value);
  return other && other->getParent() == phi.getParent();
}

// Whether an incoming value can have the phi's place in the frame: they are never needed at once.
bool can_succeed(const llvm::PHINode& phi, unsigned index, const Frame& frame) {
  const auto* next = llvm::dyn_cast<Instruction>(phi.getIncomingValue(index));
  return next && !frame.holds(next) && next->getParent() != phi.getParent() &&
         llvm::count_if(next->users(), [&](const Value* user) { return is_sibling(phi, user); }) ==
             1 &&
         !is_live_after(phi, *next) && !blocks_entered_live(*next).contains(phi.getParent());
}

void keep_accumulators(llvm::Function& warp, const Blocks& resumes, Frame& frame) {
  llvm::SmallVector<llvm::PHINode*> phis;
  for (BasicBlock& block : warp) llvm::append_range(phis, llvm::make_pointer_range(block.phis()));
  for (llvm::PHINode* phi : phis) {
    const auto is_beside = [&](const Value* value) { return is_sibling(*phi, value); };
    if (!phi->getType()->isVectorTy() || phi->getNumIncomingValues() != 2 || frame.holds(phi) ||
        llvm::any_of(phi->users(), is_beside) || llvm::any_of(phi->incoming_values(), is_beside) ||
        uses_across_stops(*phi, resumes).empty()) {
      continue;
    }
    for (unsigned index = 0; index < 2; ++index) {
      if (can_succeed(*phi, index, frame) &&
          !uses_across_stops(*llvm::cast<Instruction>(phi->getIncomingValue(index)), resumes)
               .empty()) {
        frame.save_in_place(*phi, index);
        break;
      }
    }
  }
}

// A stage's head runs once for the group, so no warp's own phi can stay there.
void keep_phis_of_heads(llvm::Function& warp, const Stages& stages, Frame& frame) {
  const llvm::DominatorTree dominators(warp);
  Blocks heads;
  for (const Stage& stage : stages.stages) heads.insert(stage.head);
  for (BasicBlock* head : heads) {
    for (llvm::PHINode& phi : llvm::make_early_inc_range(head->phis())) {
      if (!stages.warps_own.contains(&phi)) continue;
      std::optional<unsigned> next;
      for (unsigned index = 0; index < phi.getNumIncomingValues(); ++index) {
        auto* value = llvm::dyn_cast<Instruction>(phi.getIncomingValue(index));
        if (value && stages.warps_own.contains(value) && !heads.contains(value->getParent()) &&
            dominators.dominates(head, value->getParent()) && can_succeed(phi, index, frame)) {
          next = index;
        }
      }
      frame.save_in_place(phi, next);
    }
  }
}

void keep_the_rest(llvm::Function& warp, const Blocks& resumes, const ValueSet* warps_own,
                   Frame& frame) {
  llvm::SmallVector<Instruction*> recomputed;
  llvm::SmallVector<Instruction*> saved;
  for (Instruction& value : llvm::instructions(warp)) {
    // The allocas are temporaries of single operations.
    if (llvm::isa<llvm::AllocaInst>(value) || is_at_hand(&value, warps_own)) continue;
    unsigned budget = max_recomputed;
    (is_recomputable(&value, warps_own, budget) ? recomputed : saved).push_back(&value);
  }
  for (Instruction* value : recomputed) frame.restore(*value, uses_across_stops(*value, resumes));
  for (Instruction* value : saved) {
    const Uses uses = uses_across_stops(*value, resumes);
    if (!uses.empty() && !frame.holds(value)) frame.save(*value);
    frame.restore(*value, uses);
  }
}

}  // namespace

std::uint64_t keep_live_values(llvm::Function& warp, const Blocks& resumes) {
  Frame frame(warp, nullptr);
  keep_accumulators(warp, resumes, frame);
  keep_the_rest(warp, resumes, nullptr, frame);
  return frame.size();
}

std::uint64_t keep_between_stages(llvm::Function& warp, Stages& stages) {
  Frame frame(warp, &stages.warps_own);
  keep_phis_of_heads(warp, stages, frame);
  Blocks resumes;
  for (const Stage& stage : stages.stages) resumes.insert(stage.blocks.front());
  keep_the_rest(warp, resumes, &stages.warps_own, frame);
  return frame.size();
}

}  // namespace crosswarp::cpu
