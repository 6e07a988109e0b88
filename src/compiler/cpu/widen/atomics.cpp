#include "compiler/cpu/widen/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <optional>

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
  const auto update = [&](llvm::ArrayRef<Value*> operands) -> Value* {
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
  const Values old = lanes.for_each_lane(inputs, [&](llvm::ArrayRef<Value*> lane) {
    Values operands(lane);
    const Address at = has_one_root ? Address{lanes.scalar(address.root), lane[0], address.constant}
                                    : Address{lane[0]};
    operands[0] = guards.writable(atomic, at, lanes.current_lane());
    Value* result = update(operands);
    return atomic.use_empty() ? Values{} : Values{result};
  });
  if (!old.empty()) lanes.define(&atomic, {.vector = old.front()});
}

}  // namespace crosswarp::cpu
