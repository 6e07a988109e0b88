#include "compiler/cpu/widen/atomics.hpp"

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <optional>

#include "compiler/cpu/prepare/narrow_floats.hpp"
#include "compiler/cpu/slow_spots.hpp"
#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/warp_operations.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Value;

// Fewer lanes than this are quicker to update one by one than to merge.
constexpr unsigned min_merged_lanes = 4;

// How several lanes' operands merge into one, if nobody reads the old values.
std::optional<ir::WarpOp> merging_operation(const Instruction& atomic) {
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic);
  if (!update || !update->use_empty() || update->getType()->is16bitFPTy()) return {};
  switch (update->getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
    case AtomicRMWInst::FAdd:
    case AtomicRMWInst::FSub:
      return ir::WarpOp::add;
    case AtomicRMWInst::Min:
    case AtomicRMWInst::FMin:
      return ir::WarpOp::min;
    case AtomicRMWInst::Max:
    case AtomicRMWInst::FMax:
      return ir::WarpOp::max;
    case AtomicRMWInst::UMin:
      return ir::WarpOp::umin;
    case AtomicRMWInst::UMax:
      return ir::WarpOp::umax;
    case AtomicRMWInst::And:
      return ir::WarpOp::bit_and;
    case AtomicRMWInst::Or:
      return ir::WarpOp::bit_or;
    case AtomicRMWInst::Xor:
      return ir::WarpOp::bit_xor;
    default:
      return {};
  }
}

Value* update_plainly(llvm::IRBuilderBase& builder, const Instruction& atomic,
                      llvm::ArrayRef<Value*> operands) {
  Value* old = builder.CreateLoad(operands[1]->getType(), operands[0]);
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&atomic);
  builder.CreateStore(
      update ? llvm::buildAtomicRMWValue(update->getOperation(), builder, old, operands[1])
             : builder.CreateSelect(builder.CreateICmpEQ(old, operands[1]), operands[2], old),
      operands[0]);
  return old;
}

// LLVM would call a routine to round each result. The operand and the old value are bits.
Value* update_bfloat(Lanes& lanes, const AtomicRMWInst& atomic, Value* pointer, Value* operand,
                     bool is_plain) {
  llvm::IRBuilder<>& builder = lanes.builder;
  const auto updated = [&](Value* old) {
    if (!atomic.isFloatingPointOperation()) return operand;
    return bfloat_bits_from_float(
        builder, llvm::buildAtomicRMWValue(atomic.getOperation(), builder,
                                           float_from_bfloat_bits(builder, old),
                                           float_from_bfloat_bits(builder, operand)));
  };
  llvm::LoadInst* first = builder.CreateLoad(operand->getType(), pointer);
  if (is_plain) {
    builder.CreateStore(updated(first), pointer);
    return first;
  }
  first->setAtomic(llvm::AtomicOrdering::Monotonic);
  llvm::BasicBlock* retry = lanes.new_block("retry");
  builder.CreateBr(retry);
  builder.SetInsertPoint(retry);
  llvm::PHINode* old = builder.CreatePHI(operand->getType(), 2);
  Value* outcome = builder.CreateAtomicCmpXchg(pointer, old, updated(old), {}, atomic.getOrdering(),
                                               llvm::AtomicOrdering::Monotonic);
  old->addIncoming(first, first->getParent());
  old->addIncoming(builder.CreateExtractValue(outcome, 0), retry);
  llvm::BasicBlock* stored = lanes.new_block("stored");
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), stored, retry);
  builder.SetInsertPoint(stored);
  return old;
}

class AtomicWidener {
 public:
  AtomicWidener(Lanes& lanes, Guards& guards, Instruction& atomic)
      : lanes_(lanes),
        builder_(lanes.builder),
        guards_(guards),
        atomic_(atomic),
        address_(address_of(atomic)),
        merging_(merging_operation(atomic)),
        has_one_root_(address_.offset && lanes.shape(address_.root).is_uniform()) {}

  void widen() {
    Value* pointer = atomic_.getOperand(0);
    if (merging_ && lanes_.shape(pointer).is_uniform()) {
      Value* merged = merged_operand();
      update({guards_.writable(atomic_, {lanes_.scalar(pointer)}, lanes_.first_active_lane()),
              merged});
    } else if (merging_ && has_one_root_ && lanes_may_collide()) {
      update_by_crowds();
    } else if (const Values old = update_lane_by_lane(); !old.empty()) {
      llvm::Type* type = lanes_.vector_type(atomic_.getOperand(1)->getType());
      lanes_.define(&atomic_, {.vector = builder_.CreateBitCast(old.front(), type)});
    }
  }

 private:
  bool is_bfloat() const { return atomic_.getType()->isBFloatTy(); }

  bool is_plain() const {
    return is_workers_own(address_.root) ||
           llvm::getAtomicSyncScopeID(&atomic_) == llvm::SyncScope::SingleThread;
  }

  Value* update(llvm::ArrayRef<Value*> operands) {
    if (!is_plain()) note_locked_update(atomic_);
    if (is_bfloat()) {
      return update_bfloat(lanes_, llvm::cast<AtomicRMWInst>(atomic_), operands[0], operands[1],
                           is_plain());
    }
    if (is_plain()) return update_plainly(builder_, atomic_, operands);
    Value* old = insert_copy(builder_, atomic_, operands);
    return llvm::isa<AtomicRMWInst>(atomic_) ? old : builder_.CreateExtractValue(old, 0);
  }

  Value* merged_operand() {
    return reduce_active(lanes_, *merging_, lanes_.vector(atomic_.getOperand(1)));
  }

  Address at(Value* offset) { return {lanes_.scalar(address_.root), offset, address_.constant}; }

  Values update_lane_by_lane() {
    if (is_plain()) note_lane_by_lane(atomic_);
    Values inputs{lanes_.vector(has_one_root_ ? address_.offset : atomic_.getOperand(0))};
    for (Value* operand : llvm::drop_begin(atomic_.operands())) {
      inputs.push_back(lanes_.vector(operand));
    }
    if (is_bfloat()) {
      inputs[1] = builder_.CreateBitCast(inputs[1], lanes_.vector_type(builder_.getInt16Ty()));
    }
    return lanes_.for_each_lane(inputs, [&](llvm::ArrayRef<Value*> lane) {
      Values operands(lane);
      operands[0] = guards_.writable(atomic_, has_one_root_ ? at(lane[0]) : Address{lane[0]},
                                     lanes_.current_lane());
      Value* old = update(operands);
      return atomic_.use_empty() ? Values{} : Values{old};
    });
  }

  bool lanes_may_collide() const {
    const Shape shape = lanes_.shape(address_.offset);
    return shape.is_varying() || shape.flat_segment() >= min_merged_lanes;
  }

  // Updates of one address wait for each other, so sorted or skewed indices are merged first.
  // Three lanes at each end of the warp tell cheaply whether that is likely to pay.
  void update_by_crowds() {
    // A locked update takes far longer than its guard.
    const Guards::AllLanes all =
        lanes_.is_full() && is_plain()
            ? guards_.test_all(
                  atomic_, lanes_.scalar(address_.root), address_.offset,
                  {address_.constant, static_cast<std::int64_t>(ir::accessed_bytes(atomic_))})
            : Guards::AllLanes{};
    Value* offsets =
        builder_.CreateFreeze(all.are_within ? all.offsets : lanes_.vector(address_.offset));
    const auto agree = [&](unsigned a, unsigned b, unsigned c) {
      Value* first = builder_.CreateExtractElement(offsets, a);
      return builder_.CreateIsNull(
          builder_.CreateOr(builder_.CreateXor(first, builder_.CreateExtractElement(offsets, b)),
                            builder_.CreateXor(first, builder_.CreateExtractElement(offsets, c))));
    };
    const unsigned last = lanes_.width - 1;
    Value* at_start = agree(0, 3, 7);
    Value* is_usual =
        builder_.CreateNot(builder_.CreateOr(at_start, agree(last, last - 3, last - 7)));
    const auto update_crowded = [&] {
      const llvm::SaveAndRestore restore(lanes_.mask);
      lanes_.mask =
          update_crowds(builder_.CreateFreeze(lanes_.vector(address_.offset)), lanes_.mask);
      return lanes_.choose(
          builder_.CreateIsNull(lanes_.mask), [] { return Values{}; },
          [&] { return update_lane_by_lane(); }, 1);
    };
    if (!all.are_within) {
      lanes_.choose(is_usual, [&] { return update_lane_by_lane(); }, update_crowded, 2);
      return;
    }
    const auto update_unusual = [&] {
      Value* first = builder_.CreateExtractElement(offsets, std::uint64_t{0});
      Value* same = lanes_.to_bits(
          builder_.CreateICmpEQ(offsets, builder_.CreateVectorSplat(lanes_.width, first)));
      return lanes_.choose(
          builder_.CreateAnd(builder_.CreateICmpEQ(same, lanes_.full_mask()), all.are_within),
          [&] {
            Value* merged = merged_operand();
            update({create_address(builder_, at(first)), merged});
            return Values{};
          },
          update_crowded, 1);
    };
    lanes_.choose(
        builder_.CreateAnd(is_usual, all.are_within), [&] { return update_unguarded(offsets); },
        update_unusual, 2);
  }

  Values update_unguarded(Value* offsets) {
    const auto update_one = [&](llvm::ArrayRef<Value*> lane) {
      update({create_address(builder_, at(lane[0])), lane[1]});
      return Values{};
    };
    return lanes_.for_each_lane({offsets, lanes_.vector(atomic_.getOperand(1))}, update_one,
                                Lanes::many_copies);
  }

  // Takes the first lane left and all that share its address, until that is only a few. Returns the
  // lanes left. An address out of range stops it, so that each of its lanes is reported.
  Value* update_crowds(Value* offsets, Value* active) {
    Value* memory = lanes_.spill(offsets, 0);
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* header = lanes_.new_block("crowd");
    llvm::BasicBlock* body = lanes_.new_block("merge_crowd");
    llvm::BasicBlock* after = lanes_.new_block("crowds_done");
    builder_.CreateBr(header);

    builder_.SetInsertPoint(header);
    llvm::PHINode* left = builder_.CreatePHI(active->getType(), 2);
    llvm::Type* type = address_.offset->getType();
    lanes_.mask = left;
    Value* offset =
        builder_.CreateLoad(type, builder_.CreateGEP(type, memory, lanes_.first_active_lane()));
    builder_.CreateCondBr(guards_.contains(atomic_, at(offset), ir::accessed_bytes(atomic_)), body,
                          after);

    builder_.SetInsertPoint(body);
    Value* same = builder_.CreateICmpEQ(offsets, builder_.CreateVectorSplat(lanes_.width, offset));
    Value* crowd = lanes_.mask = builder_.CreateAnd(lanes_.to_bits(same), left);
    Value* merged = merged_operand();
    update({create_address(builder_, at(offset)), merged});
    Value* rest = builder_.CreateXor(left, crowd);
    Value* was_large =
        builder_.CreateICmpUGE(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, crowd),
                               builder_.getInt32(min_merged_lanes));
    Value* is_promising = builder_.CreateOr(was_large, builder_.CreateICmpEQ(left, active));
    builder_.CreateCondBr(builder_.CreateAnd(is_promising, builder_.CreateIsNotNull(rest)), header,
                          after);
    left->addIncoming(active, before);
    left->addIncoming(rest, body);

    builder_.SetInsertPoint(after);
    llvm::PHINode* unmerged = builder_.CreatePHI(active->getType(), 2);
    unmerged->addIncoming(left, header);
    unmerged->addIncoming(rest, body);
    return unmerged;
  }

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  Guards& guards_;
  Instruction& atomic_;
  const Address address_;
  const std::optional<ir::WarpOp> merging_;
  const bool has_one_root_;
};

}  // namespace

void make_atomics_plain(Value& object) {
  for (Instruction* access : ir::uses_of(object).accesses) {
    if (access->isAtomic()) llvm::setAtomicSyncScopeID(access, llvm::SyncScope::SingleThread);
  }
}

void widen_atomic(Lanes& lanes, Guards& guards, Instruction& atomic) {
  AtomicWidener(lanes, guards, atomic).widen();
}

}  // namespace crosswarp::cpu
