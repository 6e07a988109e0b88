#include "compiler/ir/fold_positions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ir {
namespace {

using llvm::Value;
using namespace llvm::PatternMatch;

// No such sum or product passes 2^32, so it is the same when its parts were widened first.
bool is(Value* value, Intrinsic kind, unsigned axis) {
  if (auto* widened = llvm::dyn_cast<llvm::ZExtInst>(value)) value = widened->getOperand(0);
  return intrinsic_called(*value) == kind && axis_of(*llvm::cast<llvm::CallInst>(value)) == axis;
}

bool is_times_group_size(Value* value, Intrinsic kind, unsigned axis) {
  if (auto* widened = llvm::dyn_cast<llvm::ZExtInst>(value)) value = widened->getOperand(0);
  Value* a = nullptr;
  Value* b = nullptr;
  if (!match(value, m_Mul(m_Value(a), m_Value(b)))) return false;
  if (is(a, Intrinsic::launch_group_size, axis)) std::swap(a, b);
  return is(a, kind, axis) && is(b, Intrinsic::launch_group_size, axis);
}

Value* folded(llvm::Instruction& instruction, unsigned axis, bool has_whole_groups) {
  llvm::IRBuilder<> builder(&instruction);
  const auto position = [&](Intrinsic kind) {
    return builder.CreateZExt(
        builder.CreateCall(&declare(*instruction.getModule(), kind), {builder.getInt32(axis)}),
        instruction.getType());
  };
  if (has_whole_groups && is_times_group_size(&instruction, Intrinsic::group_count, axis)) {
    return position(Intrinsic::total_threads);
  }
  if (instruction.getOpcode() != llvm::Instruction::Add) return nullptr;
  const auto make_id = [&](Value* a, Value* b) {
    if (is(a, Intrinsic::local_id, axis)) std::swap(a, b);
    return is_times_group_size(a, Intrinsic::group_id, axis) && is(b, Intrinsic::local_id, axis);
  };
  for (const unsigned side : {0U, 1U}) {
    Value* part = instruction.getOperand(side);
    Value* other = instruction.getOperand(1 - side);
    if (make_id(part, other)) return position(Intrinsic::global_id);
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(other, m_Add(m_Value(a), m_Value(b)))) continue;
    if (make_id(part, a)) return builder.CreateAdd(position(Intrinsic::global_id), b);
    if (make_id(part, b)) return builder.CreateAdd(position(Intrinsic::global_id), a);
  }
  return nullptr;
}

}  // namespace

void fold_positions(llvm::Function& kernel, bool has_whole_groups) {
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (!llvm::isa<llvm::BinaryOperator>(instruction)) continue;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (Value* value = folded(instruction, axis, has_whole_groups)) {
        instruction.replaceAllUsesWith(value);
        replaced.emplace_back(&instruction);
        break;
      }
    }
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace crosswarp::ir
