#include "compiler/cpu/prepare/narrow_floats.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Type;
using llvm::Value;

bool is_narrow(const Value* value) { return value->getType()->is16bitFPTy(); }

class Lowering {
 public:
  explicit Lowering(Instruction& instruction)
      : instruction_(instruction), builder_(&instruction), type_(instruction.getType()) {}

  // Null if the instruction was changed in place.
  Value* lowered() {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::SelectInst, llvm::FreezeInst,
                  llvm::PHINode>(instruction_)) {
      move_as_integer();
      return nullptr;
    }
    llvm::SmallVector<Value*, 3> operands;
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction_);
    for (Value* operand : call ? call->args() : instruction_.operands()) {
      operands.push_back(is_narrow(operand) ? to_float(operand) : operand);
    }
    Type* result_type = is_narrow(&instruction_) ? builder_.getFloatTy() : type_;
    Value* result = compute(operands, result_type);
    return is_narrow(&instruction_) ? from_float(result) : result;
  }

 private:
  Value* compute(llvm::ArrayRef<Value*> operands, Type* type) {
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction_)) {
      return builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands);
    }
    if (llvm::isa<llvm::FPTruncInst>(instruction_) && operands[0]->getType()->isDoubleTy()) {
      return rounded_to_odd(operands[0]);
    }
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction_)) {
      return builder_.CreateFPCast(operands[0], type);
    }
    if (auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction_)) {
      return builder_.CreateCast(cast->getOpcode(), operands[0], type);
    }
    if (auto* compare = llvm::dyn_cast<llvm::FCmpInst>(&instruction_)) {
      return builder_.CreateFCmp(compare->getPredicate(), operands[0], operands[1]);
    }
    return builder_.CreateNAryOp(instruction_.getOpcode(), operands);
  }

  Value* to_float(Value* narrow) {
    if (narrow->getType()->isHalfTy()) return builder_.CreateFPExt(narrow, builder_.getFloatTy());
    return float_from_bfloat_bits(builder_, as_integer(narrow));
  }

  Value* from_float(Value* value) {
    if (type_->isHalfTy()) return builder_.CreateFPTrunc(value, type_);
    return builder_.CreateBitCast(bfloat_bits_from_float(builder_, value), type_);
  }

  // Cut short, with the last bit set if any was lost, so that rounding again is rounding once.
  Value* rounded_to_odd(Value* wide) {
    Value* nearest = builder_.CreateFPTrunc(wide, builder_.getFloatTy());
    Value* kept = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs,
                                                builder_.CreateFPExt(nearest, wide->getType()));
    Value* size = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, wide);
    const auto as_bit = [&](Value* test) {
      return builder_.CreateZExt(test, builder_.getInt32Ty());
    };
    Value* cut = builder_.CreateSub(builder_.CreateBitCast(nearest, builder_.getInt32Ty()),
                                    as_bit(builder_.CreateFCmpOGT(kept, size)));
    return builder_.CreateBitCast(
        builder_.CreateOr(cut, as_bit(builder_.CreateFCmpONE(kept, size))), builder_.getFloatTy());
  }

  Value* as_integer(Value* narrow) { return builder_.CreateBitCast(narrow, builder_.getInt16Ty()); }

  // The casts that this leaves on both sides cancel against those of its neighbours.
  void move_as_integer() {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction_);
    for (llvm::Use& operand : instruction_.operands()) {
      if (!is_narrow(operand)) continue;
      if (phi) builder_.SetInsertPoint(phi->getIncomingBlock(operand)->getTerminator());
      operand.set(as_integer(operand));
    }
    if (!is_narrow(&instruction_)) return;
    if (llvm::isa<llvm::FPMathOperator>(instruction_))
      instruction_.copyFastMathFlags(llvm::FastMathFlags());
    instruction_.dropUnknownNonDebugMetadata();
    builder_.SetInsertPoint(*instruction_.getInsertionPointAfterDef());
    Instruction* narrow = builder_.Insert(
        new llvm::BitCastInst(llvm::PoisonValue::get(builder_.getInt16Ty()), type_));
    instruction_.replaceAllUsesWith(narrow);
    instruction_.mutateType(builder_.getInt16Ty());
    narrow->setOperand(0, &instruction_);
  }

  Instruction& instruction_;
  llvm::IRBuilder<> builder_;
  Type* type_;
};

}  // namespace

Value* float_from_bfloat_bits(llvm::IRBuilderBase& builder, Value* bits) {
  return builder.CreateBitCast(
      builder.CreateShl(builder.CreateZExt(bits, builder.getInt32Ty()), 16), builder.getFloatTy());
}

Value* bfloat_bits_from_float(llvm::IRBuilderBase& builder, Value* value) {
  Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
  Value* is_odd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
  Value* rounded = builder.CreateAdd(builder.CreateAdd(bits, builder.getInt32(0x7fff)), is_odd);
  rounded = builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                                 builder.CreateOr(bits, 0x0040'0000), rounded);
  return builder.CreateTrunc(builder.CreateLShr(rounded, 16), builder.getInt16Ty());
}

void lower_narrow_floats(llvm::Function& thread) {
  llvm::SmallVector<Instruction*> narrow;
  for (Instruction& instruction : llvm::instructions(thread)) {
    if (llvm::isa<llvm::BitCastInst, llvm::AtomicRMWInst>(instruction)) continue;
    if (is_narrow(&instruction) || llvm::any_of(instruction.operands(), is_narrow)) {
      narrow.push_back(&instruction);
    }
  }
  for (Instruction* instruction : narrow) {
    if (Value* lowered = Lowering(*instruction).lowered()) {
      instruction->replaceAllUsesWith(lowered);
      instruction->eraseFromParent();
    }
  }
}

}  // namespace crosswarp::cpu
