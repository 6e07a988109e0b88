#include "compiler/cpu/widen/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <optional>

#include "compiler/cpu/prepare/narrow_floats.hpp"
#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"
#include "compiler/cpu/widen/warp_operations.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::AtomicRMWInst;
using llvm::Instruction;
using llvm::Value;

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
      return ir::WarpOp::min;
    case AtomicRMWInst::Max:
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

}  // namespace

void make_atomics_plain(Value& object) {
  for (Instruction* access : ir::uses_of(object).accesses) {
    if (access->isAtomic()) llvm::setAtomicSyncScopeID(access, llvm::SyncScope::SingleThread);
  }
}

void widen_atomic(Lanes& lanes, Guards& guards, Instruction& atomic) {
  llvm::IRBuilder<>& builder = lanes.builder;
  const Address address = address_of(atomic);
  const bool is_plain = is_workers_own(address.root) ||
                        llvm::getAtomicSyncScopeID(&atomic) == llvm::SyncScope::SingleThread;
  const bool is_bfloat = atomic.getType()->isBFloatTy();
  const auto update = [&](llvm::ArrayRef<Value*> operands) -> Value* {
    if (is_bfloat) {
      return update_bfloat(lanes, llvm::cast<AtomicRMWInst>(atomic), operands[0], operands[1],
                           is_plain);
    }
    if (is_plain) return update_plainly(builder, atomic, operands);
    Value* old = insert_copy(builder, atomic, operands);
    return llvm::isa<AtomicRMWInst>(atomic) ? old : builder.CreateExtractValue(old, 0);
  };

  Value* pointer = atomic.getOperand(0);
  if (const auto operation = merging_operation(atomic);
      operation && lanes.shape(pointer).is_uniform()) {
    Value* merged = reduce_active(lanes, *operation, lanes.vector(atomic.getOperand(1)));
    update({guards.writable(atomic, {lanes.scalar(pointer)}, lanes.first_active_lane()), merged});
    return;
  }

  const bool has_one_root = address.offset && lanes.shape(address.root).is_uniform();
  Values inputs{lanes.vector(has_one_root ? address.offset : pointer)};
  for (Value* operand : llvm::drop_begin(atomic.operands()))
    inputs.push_back(lanes.vector(operand));
  if (is_bfloat)
    inputs[1] = builder.CreateBitCast(inputs[1], lanes.vector_type(builder.getInt16Ty()));
  const Values old = lanes.for_each_lane(inputs, [&](llvm::ArrayRef<Value*> lane) {
    Values operands(lane);
    const Address at = has_one_root ? Address{lanes.scalar(address.root), lane[0], address.constant}
                                    : Address{lane[0]};
    operands[0] = guards.writable(atomic, at, lanes.current_lane());
    Value* result = update(operands);
    return atomic.use_empty() ? Values{} : Values{result};
  });
  if (old.empty()) return;
  llvm::Type* type = lanes.vector_type(atomic.getOperand(1)->getType());
  lanes.define(&atomic, {.vector = builder.CreateBitCast(old.front(), type)});
}

}  // namespace crosswarp::cpu
