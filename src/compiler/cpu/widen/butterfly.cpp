#include "compiler/cpu/widen/butterfly.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/widen/arithmetic.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

/// Of a binary operation with one uniform operand: the other one's number.
unsigned moving_operand(const ShapeAnalysis& analysis, const Instruction& operation) {
  return analysis.shape(operation.getOperand(0)).is_uniform() ? 1 : 0;
}

// A register's worth of lanes, and where their elements are.
class Parts {
 public:
  Parts(Lanes& lanes, llvm::Type* element, Value* start, Value* flipped)
      : builder_(lanes.builder),
        element_(element),
        start_(start),
        flipped_(flipped),
        length_(std::min(lanes.width, lanes.unit.bytes * 8 / element->getScalarSizeInBits())) {
    const auto numbers = llvm::to_vector(llvm::seq<std::uint32_t>(length_));
    Value* sources = builder_.CreateXor(
        builder_.CreateVectorSplat(length_, builder_.CreateAnd(flipped, length_ - 1)),
        llvm::ConstantDataVector::get(builder_.getContext(), numbers));
    // Through memory, so that no other block shares the lanes that are taken from it.
    Value* memory = lanes.new_variable(sources->getType());
    builder_.CreateStore(sources, memory);
    sources_ = builder_.CreateLoad(sources->getType(), memory, /*isVolatile=*/true);
  }

  unsigned length() const { return length_; }

  Value* address(unsigned first) {
    return builder_.CreateGEP(element_, start_,
                              builder_.CreateXor(builder_.CreateAnd(flipped_, -length_), first));
  }

  llvm::LoadInst* load(unsigned first) {
    return builder_.CreateAlignedLoad(llvm::FixedVectorType::get(element_, length_), address(first),
                                      llvm::Align(1));
  }

  Value* part_of(Value* vector, unsigned first) {
    return builder_.CreateShuffleVector(vector, llvm::createSequentialMask(first, length_, 0));
  }

  // LLVM makes one instruction of this where the CPU has it.
  Value* permuted(Value* part) {
    Value* result = llvm::PoisonValue::get(part->getType());
    for (unsigned at = 0; at < length_; ++at) {
      result = builder_.CreateInsertElement(
          result, builder_.CreateExtractElement(part, builder_.CreateExtractElement(sources_, at)),
          at);
    }
    return result;
  }

 private:
  llvm::IRBuilder<>& builder_;
  llvm::Type* element_;
  Value* start_;
  Value* flipped_;
  unsigned length_;
  Value* sources_;
};

}  // namespace

bool is_butterfly_index(const ShapeAnalysis& analysis, const Value* index) {
  const auto* flip = llvm::dyn_cast<Instruction>(index);
  if (!flip || flip->getOpcode() != Instruction::Xor) return false;
  const unsigned moving = moving_operand(analysis, *flip);
  const Shape shape = analysis.shape(flip->getOperand(moving));
  return analysis.shape(flip->getOperand(1 - moving)).is_uniform() &&
         shape.counts_from_multiple() && flip->getType()->getIntegerBitWidth() >= 8;
}

bool is_butterfly_offset(const ShapeAnalysis& analysis, const Value* offset,
                         std::int64_t element_bytes) {
  using namespace llvm::PatternMatch;
  const auto* step = llvm::dyn_cast<Instruction>(offset);
  if (!step || !analysis.shape(step).is_varying()) return false;
  if (element_bytes == 1) {
    // An extension keeps the elements together, as they are aligned.
    const bool extends = llvm::isa<llvm::ZExtInst, llvm::SExtInst>(step);
    if (is_butterfly_index(analysis, extends ? step->getOperand(0) : step)) return true;
  }
  if (is_far_test(*step)) return is_butterfly_offset(analysis, step->getOperand(0), element_bytes);
  if (match(step, m_Mul(m_Value(), m_SpecificInt(element_bytes)))) {
    return is_butterfly_offset(analysis, step->getOperand(0), 1);
  }
  if (step->getOpcode() != Instruction::Add) return false;
  const unsigned moving = moving_operand(analysis, *step);
  return analysis.shape(step->getOperand(1 - moving)).is_uniform() &&
         is_butterfly_offset(analysis, step->getOperand(moving), element_bytes);
}

Butterfly butterfly_of(Lanes& lanes, Value* value) {
  llvm::IRBuilder<>& builder = lanes.builder;
  auto& step = *llvm::cast<Instruction>(value);
  if (is_far_test(step)) {
    Butterfly butterfly = butterfly_of(lanes, step.getOperand(0));
    Value* index =
        builder.CreateExtractElement(lanes.vector(step.getOperand(1)), lanes.first_active_lane());
    if (!lanes.ranges.is_near(step)) {
      butterfly.offset = expand_far_test(builder, step, butterfly.offset, index);
    }
    return butterfly;
  }
  const unsigned moving = moving_operand(lanes.analysis, step);
  if (step.getOpcode() == Instruction::Xor) {
    Value* bits = lanes.scalar(step.getOperand(1 - moving));
    Value* low = builder.CreateAnd(bits, lanes.width - 1);
    return {builder.CreateXor(lanes.scalar(step.getOperand(moving)), builder.CreateXor(bits, low)),
            builder.CreateZExtOrTrunc(low, builder.getInt32Ty())};
  }
  Butterfly butterfly = butterfly_of(lanes, step.getOperand(moving));
  Values operands;
  for (const llvm::Use& operand : step.operands()) {
    operands.push_back(operand.getOperandNo() == moving ? butterfly.offset : lanes.scalar(operand));
  }
  butterfly.offset = insert_copy(builder, step, operands);
  return butterfly;
}

Value* load_butterfly(Lanes& lanes, llvm::Type* element, Value* start, Value* flipped) {
  Parts parts(lanes, element, start, flipped);
  Values loaded;
  for (unsigned first = 0; first < lanes.width; first += parts.length()) {
    loaded.push_back(parts.permuted(parts.load(first)));
  }
  return concatenate(lanes.builder, loaded);
}

void store_butterfly(Lanes& lanes, Value* vector, Value* start, Value* flipped) {
  llvm::Type* element = vector->getType()->getScalarType();
  if (!lanes.is_full()) {
    vector = lanes.blend(lanes.mask, vector, load_butterfly(lanes, element, start, flipped));
  }
  Parts parts(lanes, element, start, flipped);
  for (unsigned first = 0; first < lanes.width; first += parts.length()) {
    lanes.builder.CreateAlignedStore(parts.permuted(parts.part_of(vector, first)),
                                     parts.address(first), llvm::Align(1));
  }
}

}  // namespace crosswarp::cpu
