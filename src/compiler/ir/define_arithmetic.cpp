#include "compiler/ir/define_arithmetic.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace crosswarp::ir {
namespace {

using llvm::ConstantInt;
using llvm::Instruction;
using llvm::Value;

// The guard depends on the divisor alone, so a divisor that all threads share stays shared.
Value* defined_division(llvm::IRBuilder<>& builder, Instruction& division) {
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  llvm::Type* type = division.getType();
  Value* one = ConstantInt::get(type, 1);
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  if (opcode == Instruction::UDiv || opcode == Instruction::URem) {
    Value* is_zero = builder.CreateIsNull(divisor);
    return builder.CreateBinOp(opcode, dividend, builder.CreateSelect(is_zero, one, divisor));
  }
  Value* zero_or_minus_one = builder.CreateICmpULE(builder.CreateAdd(divisor, one), one);
  Value* result =
      builder.CreateBinOp(opcode, dividend, builder.CreateSelect(zero_or_minus_one, one, divisor));
  if (opcode == Instruction::SRem) return result;
  Value* is_minus_one = builder.CreateICmpEQ(divisor, ConstantInt::getAllOnesValue(type));
  return builder.CreateSelect(is_minus_one, builder.CreateNeg(result), result);
}

Value* defined_form(Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* type = instruction.getType();
  if (instruction.isIntDivRem()) return defined_division(builder, instruction);
  if (instruction.isShift()) {
    Value* width = ConstantInt::get(type, type->getScalarSizeInBits());
    return builder.CreateBinOp(static_cast<Instruction::BinaryOps>(instruction.getOpcode()),
                               instruction.getOperand(0),
                               builder.CreateURem(instruction.getOperand(1), width));
  }
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    Value* source = instruction.getOperand(0);
    return builder.CreateIntrinsic(llvm::isa<llvm::FPToSIInst>(instruction)
                                       ? llvm::Intrinsic::fptosi_sat
                                       : llvm::Intrinsic::fptoui_sat,
                                   {type, source->getType()}, {source});
  }
  return nullptr;
}

// Zero has a defined count of leading and trailing zeros.
void define_bit_count(llvm::CallInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id == llvm::Intrinsic::ctlz || id == llvm::Intrinsic::cttz || id == llvm::Intrinsic::abs) {
    call.setArgOperand(1, ConstantInt::getFalse(call.getContext()));
  }
}

}  // namespace

void define_arithmetic(llvm::Function& function) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      define_bit_count(*call);
    } else if (Value* defined = defined_form(instruction)) {
      instruction.replaceAllUsesWith(defined);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace crosswarp::ir
