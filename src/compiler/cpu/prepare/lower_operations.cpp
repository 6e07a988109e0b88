#include "compiler/cpu/prepare/lower_operations.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/cpu/prepare/split_pairs.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

// LLVM would convert such a vector one lane at a time.
Value* saturating_conversion(Builder& builder, Value* source, llvm::Type* type, bool is_signed) {
  if (source->getType()->is16bitFPTy()) source = builder.CreateFPExt(source, builder.getFloatTy());
  const auto number = [&](double value) { return llvm::ConstantFP::get(source->getType(), value); };
  const unsigned bits = type->getIntegerBitWidth();
  const double limit = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
  Value* lowest = number(is_signed ? -limit : 0.0);
  Value* clamped = builder.CreateSelect(builder.CreateFCmpOGT(source, lowest), source, lowest);
  if (is_signed) {
    clamped = builder.CreateSelect(builder.CreateFCmpORD(source, source), clamped, number(0.0));
  }
  if (bits < 32) {
    Value* highest = number(limit - 1);
    clamped = builder.CreateSelect(builder.CreateFCmpOLT(clamped, highest), clamped, highest);
    return builder.CreateTrunc(builder.CreateFPToSI(clamped, builder.getInt32Ty()), type);
  }
  return builder.CreateSelect(
      builder.CreateFCmpOGE(source, number(limit)),
      builder.getInt(is_signed ? llvm::APInt::getSignedMaxValue(bits)
                               : llvm::APInt::getMaxValue(bits)),
      is_signed ? builder.CreateFPToSI(clamped, type) : builder.CreateFPToUI(clamped, type));
}

Value* overflow_field(Builder& builder, llvm::WithOverflowInst& call, unsigned field) {
  Value* result = builder.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
  if (field == 0) return result;
  const auto extend = [&](Value* value) {
    return builder.CreateIntCast(value, value->getType()->getExtendedType(), call.isSigned());
  };
  return builder.CreateICmpNE(
      extend(result),
      builder.CreateBinOp(call.getBinaryOp(), extend(call.getLHS()), extend(call.getRHS())));
}

Value* lower_field(Builder& builder, llvm::ExtractValueInst& field) {
  Value* pair = field.getAggregateOperand();
  if (auto* call = llvm::dyn_cast<llvm::WithOverflowInst>(pair)) {
    return overflow_field(builder, *call, field.getIndices()[0]);
  }
  auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(pair);
  if (!exchange || field.getIndices()[0] == 0) return nullptr;
  exchange->setWeak(false);
  return builder.CreateICmpEQ(builder.CreateExtractValue(exchange, 0),
                              exchange->getCompareOperand());
}

Value* lowered_form(Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    return lower_field(builder, *field);
  }
  // It would hide which array the pointer is into.
  if (llvm::isa<llvm::FreezeInst>(instruction) && instruction.getType()->isPointerTy())
    return instruction.getOperand(0);
  if (auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
      bits && bits->isDisjoint()) {
    return builder.CreateAdd(bits->getOperand(0), bits->getOperand(1));
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
    case llvm::Intrinsic::fptosi_sat:
    case llvm::Intrinsic::fptoui_sat:
      return saturating_conversion(builder, call->getArgOperand(0), call->getType(),
                                   call->getIntrinsicID() == llvm::Intrinsic::fptosi_sat);
    case llvm::Intrinsic::expect:
    case llvm::Intrinsic::expect_with_probability:
      return call->getArgOperand(0);
    case llvm::Intrinsic::is_constant:
      return builder.getFalse();
    default:
      return nullptr;
  }
}

bool is_hint(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->use_empty() &&
         (call->isAssumeLikeIntrinsic() || llvm::isa<llvm::WithOverflowInst>(call));
}

// Code that C++ says is never reached ends the thread instead.
void unify_returns(llvm::Function& thread) {
  auto* exit = llvm::BasicBlock::Create(thread.getContext(), "exit", &thread);
  for (llvm::BasicBlock& block : thread) {
    if (&block == exit || !llvm::succ_empty(&block)) continue;
    block.getTerminator()->eraseFromParent();
    Builder(&block).CreateBr(exit);
  }
  Builder(exit).CreateRetVoid();
}

void check_widenable(const Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      call && !llvm::isTriviallyVectorizable(call->getIntrinsicID()) && !ir::is_prefetch(*call)) {
    ir::refuse(instruction, fmt::format("the compiler built-in '{}' is not supported",
                                        call->getCalledFunction()->getName().str()));
  }
  if (llvm::isa<llvm::IndirectBrInst, llvm::CallBrInst>(instruction)) {
    ir::refuse(instruction, "computed goto is not supported; use a switch");
  }
  const auto is_compound = [](const Value* value) {
    return (value->getType()->isVectorTy() || value->getType()->isAggregateType()) &&
           !llvm::isa<llvm::AtomicCmpXchgInst>(value);
  };
  if (is_compound(&instruction) || llvm::any_of(instruction.operands(), is_compound)) {
    ir::refuse(instruction,
               "this use of Clang's own vector or complex types is not supported; use the "
               "language's vector types");
  }
}

}  // namespace

void lower_operations(llvm::Function& thread) {
  split_pairs(thread);
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(thread))) {
    if (Value* lowered = lowered_form(instruction)) {
      instruction.replaceAllUsesWith(lowered);
      instruction.eraseFromParent();
    }
  }
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(thread))) {
    if (is_hint(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    check_widenable(instruction);
  }
  unify_returns(thread);
}

}  // namespace crosswarp::cpu
