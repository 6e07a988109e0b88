#include "compiler/cpu/widen/arithmetic.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/prepare/usual_case.hpp"
#include "compiler/cpu/widen/conditions.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_signed_division(const Instruction& division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

Wide leaders_of(Lanes& lanes, Instruction& instruction, const Shape& shape) {
  Wide wide;
  for (unsigned lane = 0; lane < lanes.width; lane += shape.segment) {
    Values operands;
    for (Value* operand : instruction.operands()) operands.push_back(lanes.scalar(operand, lane));
    if (instruction.isIntDivRem() && !lanes.is_full() && !shape.is_uniform()) {
      // A segment with no active lane may hold any divisor.
      Value* active = lanes.builder.CreateAnd(
          lanes.mask, llvm::maskTrailingOnes<std::uint32_t>(shape.segment) << lane);
      operands[1] = lanes.builder.CreateSelect(lanes.builder.CreateIsNotNull(active), operands[1],
                                               llvm::ConstantInt::get(instruction.getType(), 1));
    }
    wide.leaders.push_back(insert_copy(lanes.builder, instruction, operands));
  }
  return wide;
}

// CPUs divide integers one at a time. A double holds a 32-bit quotient exactly, and cannot trap.
Value* divide_as_doubles(Lanes& lanes, const Instruction& division, Value* a, Value* b,
                         bool is_signed) {
  llvm::IRBuilder<>& builder = lanes.builder;
  const bool is_narrow = a->getType()->getScalarSizeInBits() <= 16;
  llvm::Type* real = lanes.vector_type(is_narrow ? builder.getFloatTy() : builder.getDoubleTy());
  const auto convert = [&](Value* value) {
    return is_signed ? builder.CreateSIToFP(value, real) : builder.CreateUIToFP(value, real);
  };
  Value* exact = nullptr;
  if (Value* divisor = llvm::getSplatValue(b)) {
    // A reciprocal that is a little too large keeps whole quotients whole, and reaches no other.
    llvm::Type* scalar = real->getScalarType();
    Value* reciprocal = builder.CreateFDiv(
        llvm::ConstantFP::get(scalar, is_narrow ? 1 + 0x1p-20 : 1 + 0x1p-48),
        is_signed ? builder.CreateSIToFP(divisor, scalar) : builder.CreateUIToFP(divisor, scalar));
    exact = builder.CreateFMul(convert(a), builder.CreateVectorSplat(lanes.width, reciprocal));
  } else {
    exact = builder.CreateFDiv(convert(a), convert(b));
  }
  // Few CPUs convert to unsigned numbers, and only a division by one needs their range.
  Value* quotient = builder.CreateFreeze(builder.CreateFPToSI(exact, a->getType()));
  if (!is_signed) {
    Value* divisor = llvm::getSplatValue(b) ? llvm::getSplatValue(b) : b;
    quotient = builder.CreateSelect(
        builder.CreateICmpEQ(divisor, llvm::ConstantInt::get(divisor->getType(), 1)), a, quotient);
  }
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::UDiv) {
    return quotient;
  }
  return builder.CreateSub(a, builder.CreateMul(quotient, b));
}

Value* widen_division(Lanes& lanes, Instruction& division) {
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* a = lanes.vector(division.getOperand(0));
  Value* b = lanes.vector(division.getOperand(1));
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(division.getOperand(1));
  const unsigned bits = division.getType()->getIntegerBitWidth();
  if (constant && (constant->getValue().isPowerOf2() || (bits <= 32 && !constant->isZero()))) {
    return builder.CreateBinOp(opcode, a, b);
  }
  if (bits <= 32) return divide_as_doubles(lanes, division, a, b, is_signed_division(division));

  // 64-bit indices are nearly always small.
  Value* is_large = builder.CreateIsNotNull(builder.CreateLShr(builder.CreateOr(a, b), 31));
  llvm::Type* words = lanes.vector_type(builder.getInt32Ty());
  return lanes.choose(
      builder.CreateIsNull(builder.CreateAnd(lanes.to_bits(is_large), lanes.mask)),
      [&]() -> Values {
        return {builder.CreateZExt(divide_as_doubles(lanes, division, builder.CreateTrunc(a, words),
                                                     builder.CreateTrunc(b, words), true),
                                   a->getType())};
      },
      [&] {
        return lanes.for_each_lane({a, b}, [&](llvm::ArrayRef<Value*> lane) -> Values {
          return {builder.CreateBinOp(opcode, lane[0], lane[1])};
        });
      })[0];
}

Value* widen_call(Lanes& lanes, llvm::IntrinsicInst& call) {
  Values arguments;
  for (const auto& [index, argument] : llvm::enumerate(call.args())) {
    const bool stays =
        llvm::isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), index, nullptr);
    if (stays && !lanes.shape(argument).is_uniform()) return nullptr;
    arguments.push_back(stays ? lanes.scalar(argument) : lanes.vector(argument));
  }
  llvm::CallInst* wide = lanes.builder.CreateIntrinsic(lanes.vector_type(call.getType()),
                                                       call.getIntrinsicID(), arguments);
  wide->copyIRFlags(&call);
  return wide;
}

Value* call_in_each_lane(Lanes& lanes, llvm::CallInst& call) {
  Values arguments;
  for (Value* argument : call.args()) arguments.push_back(lanes.vector(argument));
  return lanes.for_each_lane(arguments, [&](llvm::ArrayRef<Value*> lane) -> Values {
    return {insert_copy(lanes.builder, call, lane)};
  })[0];
}

// The zero extension of bit operations on fields that were cut from 32-bit words, done on those
// words. Null for anything else. Packing the fields and unpacking them takes many more shuffles.
Value* in_words(Lanes& lanes, Value* narrow, unsigned depth = 5) {
  using namespace llvm::PatternMatch;
  llvm::IRBuilder<>& builder = lanes.builder;
  llvm::Type* words = lanes.vector_type(builder.getInt32Ty());
  const auto cut = [&](Value* wide) {
    return builder.CreateAnd(
        wide, llvm::maskTrailingOnes<std::uint32_t>(narrow->getType()->getScalarSizeInBits()));
  };
  Value* source = nullptr;
  if (llvm::isa<llvm::Constant>(narrow)) return builder.CreateZExt(narrow, words);
  if (match(narrow, m_Trunc(m_Value(source))))
    return source->getType() == words ? cut(source) : nullptr;
  auto* step = llvm::dyn_cast<llvm::BinaryOperator>(narrow);
  if (!step || depth == 0 ||
      !(step->isBitwiseLogicOp() || match(step, m_LogicalShift(m_Value(), m_ImmConstant())))) {
    return nullptr;
  }
  Value* left = in_words(lanes, step->getOperand(0), depth - 1);
  Value* right = left ? in_words(lanes, step->getOperand(1), depth - 1) : nullptr;
  return right ? cut(builder.CreateBinOp(step->getOpcode(), left, right)) : nullptr;
}

Value* widen_from_words(Lanes& lanes, Instruction& cast) {
  Value* narrow = cast.getOperand(0);
  const bool is_narrow = narrow->getType()->isIntegerTy(8) || narrow->getType()->isIntegerTy(16);
  if (!is_narrow || cast.getType()->getScalarSizeInBits() != 32) return nullptr;
  Value* words = in_words(lanes, lanes.vector(narrow));
  if (!words || llvm::isa<llvm::ZExtInst>(cast)) return words;
  return lanes.builder.CreateSIToFP(words, lanes.vector_type(cast.getType()));
}

Value* vector_of(Lanes& lanes, Instruction& instruction) {
  if (llvm::isa<llvm::ZExtInst, llvm::UIToFPInst>(instruction)) {
    if (Value* wide = widen_from_words(lanes, instruction)) return wide;
  }
  if (instruction.isIntDivRem()) return widen_division(lanes, instruction);
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    Value* wide = widen_call(lanes, *call);
    return wide ? wide : call_in_each_lane(lanes, *call);
  }
  // Only a compare-exchange has fields, and it is widened as its old value.
  if (llvm::isa<llvm::ExtractValueInst>(instruction))
    return lanes.vector(instruction.getOperand(0));

  Values operands;
  for (const llvm::Use& operand : instruction.operands()) {
    const bool may_stay_scalar =
        llvm::isa<llvm::GetElementPtrInst>(instruction)
            ? llvm::isa<llvm::ConstantInt>(operand)
            : llvm::isa<llvm::SelectInst>(instruction) && operand.getOperandNo() == 0;
    operands.push_back(may_stay_scalar && lanes.shape(operand).is_uniform()
                           ? lanes.scalar(operand)
                           : lanes.vector(operand));
  }
  Instruction* wide = insert_copy(lanes.builder, instruction, operands);
  wide->mutateType(lanes.vector_type(instruction.getType()));
  return wide;
}

Wide widen_far_test(Lanes& lanes, Instruction& test) {
  Value* offset = test.getOperand(0);
  Value* index = test.getOperand(1);
  const Shape shape = lanes.shape(&test);
  const bool is_needed = !lanes.ranges.is_near(test);
  if (shape.is_varying()) {
    Value* offsets = lanes.vector(offset);
    if (!is_needed) return {.vector = offsets};
    return {.vector = expand_far_test(lanes.builder, test, offsets, lanes.vector(index))};
  }
  bool leader_decides = is_needed && !lanes.shape(index).is_varying();
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    leader_decides &= std::abs(shape.from_leader(lane)) < max_displacement;
  }
  Wide wide{.leaders = lanes.leaders(offset)};
  for (auto [segment, leader] : llvm::enumerate(wide.leaders)) {
    if (!leader_decides) break;
    leader =
        expand_far_test(lanes.builder, test, leader, lanes.scalar(index, segment * shape.segment));
  }
  return wide;
}

Wide widen_leader(Lanes& lanes, Instruction& leader) {
  Value* value = leader.getOperand(0);
  if (!lanes.shape(value).is_varying()) return {.leaders = lanes.leaders(value)};
  return {.leaders = {
              lanes.builder.CreateExtractElement(lanes.vector(value), lanes.first_active_lane())}};
}

}  // namespace

Instruction* insert_copy(llvm::IRBuilderBase& builder, const Instruction& instruction,
                         llvm::ArrayRef<Value*> operands) {
  Instruction* copy = instruction.clone();
  copy->setDebugLoc({});
  for (const auto& [index, operand] : llvm::enumerate(operands)) copy->setOperand(index, operand);
  copy->dropUBImplyingAttrsAndUnknownMetadata({llvm::LLVMContext::MD_invariant_load});
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(copy)) call->setAttributes({});
  if (!llvm::isa<llvm::FPMathOperator>(copy)) copy->dropPoisonGeneratingFlags();
  return builder.Insert(copy);
}

void widen_arithmetic(Lanes& lanes, Instruction& instruction) {
  if (is_far_test(instruction))
    return lanes.define(&instruction, widen_far_test(lanes, instruction));
  if (is_leader(instruction)) return lanes.define(&instruction, widen_leader(lanes, instruction));
  const Shape shape = lanes.shape(&instruction);
  if (shape.is_constant()) return;
  if (!shape.is_varying()) {
    lanes.define(&instruction, leaders_of(lanes, instruction, shape));
    return;
  }
  // A condition gets both forms; the one that nothing uses is deleted later.
  Value* bits = instruction.getType()->isIntegerTy(1) ? bits_of(lanes, instruction) : nullptr;
  lanes.define(&instruction, {.vector = vector_of(lanes, instruction), .bits = bits});
}

}  // namespace crosswarp::cpu
