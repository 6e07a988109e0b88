#include "compiler/cpu/frame.hpp"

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

// Whether a few cheap instructions give `value` from arguments and constants alone.
bool is_recomputable(const Value* value, unsigned& budget) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction) return true;
  const bool is_cheap = llvm::isa<llvm::CastInst, llvm::GetElementPtrInst, llvm::InsertElementInst,
                                  llvm::ShuffleVectorInst, llvm::BinaryOperator>(instruction) ||
                        instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load);
  if (!is_cheap || instruction->isIntDivRem() || budget == 0) return false;
  --budget;
  return llvm::all_of(instruction->operands(),
                      [&](const Value* operand) { return is_recomputable(operand, budget); });
}

Value* recompute(Value* value, llvm::IRBuilderBase& builder) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction) return value;
  Instruction* copy = instruction->clone();
  for (llvm::Use& operand : copy->operands()) operand.set(recompute(operand, builder));
  return builder.Insert(copy);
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
  explicit Frame(llvm::Function& warp)
      : builder_(warp.getContext()), memory_(context(warp, Context::frame)) {}

  std::uint64_t size() const { return llvm::alignTo(size_, scratch_alignment); }
  bool holds(const Value* value) const { return slots_.contains(value); }

  void save(Instruction& value) { save_in(new_slot(value), value); }

  // An accumulator's next value replaces it in the frame, so that going round copies nothing.
  void save_in_place(llvm::PHINode& phi, unsigned next) {
    const Slot slot = new_slot(phi);
    BasicBlock* from = phi.getIncomingBlock(1 - next);
    if (!from->getSingleSuccessor()) from = llvm::SplitEdge(from, phi.getParent());
    builder_.SetInsertPoint(from->getTerminator());
    store(phi.getIncomingValue(1 - next), slot);
    save_in(slot, *llvm::cast<Instruction>(phi.getIncomingValue(next)));
    slots_[&phi] = slot;
    restore(phi, llvm::to_vector(llvm::make_pointer_range(phi.uses())));
    slots_.erase(&phi);
    phi.eraseFromParent();
  }

  /// Recomputes a value that it does not hold.
  void restore(Instruction& value, llvm::ArrayRef<llvm::Use*> uses) {
    // A phi may list one block twice, and must then get one value.
    llvm::DenseMap<Instruction*, Value*> restored;
    for (llvm::Use* use : uses) {
      builder_.SetInsertPoint(place_of(*use));
      Value*& again = restored[place_of(*use)];
      if (!again) again = holds(&value) ? load(value) : recompute(&value, builder_);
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

  Value* address(const Slot& slot) {
    return builder_.CreatePtrAdd(memory_, builder_.getInt64(slot.offset));
  }

  void store(Value* value, const Slot& slot) {
    if (value->getType() != slot.type) value = builder_.CreateSExt(value, slot.type);
    builder_.CreateAlignedStore(value, address(slot), slot.align);
  }

  Value* load(const Value& value) {
    const Slot slot = slots_.lookup(&value);
    Value* loaded = builder_.CreateAlignedLoad(slot.type, address(slot), slot.align);
    return value.getType() == slot.type ? loaded : builder_.CreateIsNeg(loaded);
  }

  void save_in(const Slot& slot, Instruction& value) {
    builder_.SetInsertPoint(*value.getInsertionPointAfterDef());
    store(&value, slot);
    slots_[&value] = slot;
  }

  llvm::IRBuilder<> builder_;
  Value* memory_;
  llvm::DenseMap<const Value*, Slot> slots_;
  std::uint64_t size_ = 0;
};

// Which incoming value can have the phi's place in the frame: both are kept, but never at once.
std::optional<unsigned> successor_of(llvm::PHINode& phi, const Blocks& resumes) {
  const auto is_sibling = [&](const Value* value) {
    const auto* other = llvm::dyn_cast<llvm::PHINode>(value);
    return other && other->getParent() == phi.getParent();
  };
  if (!phi.getType()->isVectorTy() || phi.getNumIncomingValues() != 2 ||
      phi.getIncomingValue(0) == phi.getIncomingValue(1) || llvm::any_of(phi.users(), is_sibling) ||
      llvm::any_of(phi.incoming_values(), is_sibling) || uses_across_stops(phi, resumes).empty()) {
    return {};
  }
  for (unsigned index = 0; index < 2; ++index) {
    auto* next = llvm::dyn_cast<Instruction>(phi.getIncomingValue(index));
    if (next && next->getParent() != phi.getParent() && !is_live_after(phi, *next) &&
        !blocks_entered_live(*next).contains(phi.getParent()) &&
        !uses_across_stops(*next, resumes).empty() &&
        llvm::count_if(next->users(), is_sibling) == 1) {
      return index;
    }
  }
  return {};
}

void keep_accumulators(llvm::Function& warp, const Blocks& resumes, Frame& frame) {
  llvm::SmallVector<llvm::PHINode*> phis;
  for (BasicBlock& block : warp) llvm::append_range(phis, llvm::make_pointer_range(block.phis()));
  for (llvm::PHINode* phi : phis) {
    const std::optional<unsigned> next = successor_of(*phi, resumes);
    if (next && !frame.holds(phi) && !frame.holds(phi->getIncomingValue(*next))) {
      frame.save_in_place(*phi, *next);
    }
  }
}

}  // namespace

std::uint64_t keep_live_values(llvm::Function& warp, const Blocks& resumes) {
  Frame frame(warp);
  keep_accumulators(warp, resumes, frame);
  llvm::SmallVector<Instruction*> recomputed;
  llvm::SmallVector<Instruction*> saved;
  for (Instruction& value : llvm::instructions(warp)) {
    // The allocas are temporaries of single operations.
    if (llvm::isa<llvm::AllocaInst>(value)) continue;
    unsigned budget = max_recomputed;
    (is_recomputable(&value, budget) ? recomputed : saved).push_back(&value);
  }
  for (Instruction* value : recomputed) frame.restore(*value, uses_across_stops(*value, resumes));
  for (Instruction* value : saved) {
    const Uses uses = uses_across_stops(*value, resumes);
    if (!uses.empty() && !frame.holds(value)) frame.save(*value);
    frame.restore(*value, uses);
  }
  return frame.size();
}

}  // namespace crosswarp::cpu
