#include "compiler/cuda/arithmetic.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/ir/refusal.hpp"

namespace crosswarp::cuda {
namespace {

using llvm::Value;

// A count of the width or more shifts every bit out.
Value* clamped_shift(llvm::Instruction& shift) {
  llvm::IRBuilder<> builder(&shift);
  Value* count = shift.getOperand(1);
  const unsigned width = shift.getType()->getScalarSizeInBits();
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
  if (known && known->getValue().ult(width)) return nullptr;
  Value* most = llvm::ConstantInt::get(shift.getType(), width - 1);
  Value* fits = builder.CreateICmpULE(count, most);
  if (shift.isArithmeticShift()) {
    return builder.CreateAShr(shift.getOperand(0), builder.CreateSelect(fits, count, most));
  }
  return builder.CreateSelect(fits, builder.Insert(shift.clone()),
                              llvm::Constant::getNullValue(shift.getType()));
}

// A float saturates to 32 bits, of which a narrower integer keeps the lowest.
Value* wrapping_conversion(llvm::IntrinsicInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if ((id != llvm::Intrinsic::fptosi_sat && id != llvm::Intrinsic::fptoui_sat) ||
      call.getType()->getScalarSizeInBits() >= 32) {
    return nullptr;
  }
  llvm::IRBuilder<> builder(&call);
  Value* source = call.getArgOperand(0);
  return builder.CreateTrunc(
      builder.CreateIntrinsic(id, {call.getType()->getWithNewBitWidth(32), source->getType()},
                              {source}),
      call.getType());
}

}  // namespace

void follow_nvidias_arithmetic(llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (!source || source->getFilename().starts_with(ir::library_root)) return;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    Value* result = instruction.isShift() ? clamped_shift(instruction) : nullptr;
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      result = wrapping_conversion(*call);
    }
    if (!result) continue;
    instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
  }
}

}  // namespace crosswarp::cuda
