#include "compiler/cpu/analysis/shape_rules.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <bit>
#include <optional>

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/cpu/prepare/usual_case.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using Bits = std::uint64_t;

bool has_offsets(const llvm::Type* type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64;
}

template <class Function>
Shape map_offsets(Shape shape, Function function) {
  for (unsigned lane = 0; lane < shape.width; ++lane) {
    shape.offsets[lane] = static_cast<std::int64_t>(function(Bits(shape.offsets[lane]), lane));
  }
  return shape;
}

Bits low_bits(unsigned count) { return llvm::maskTrailingOnes<Bits>(count); }

Shape sum(Shape a, const Shape& b, Bits sign) {
  a.segment = std::min(a.segment, b.segment);
  a.alignment = std::min(a.alignment, b.alignment);
  return map_offsets(a,
                     [&](Bits offset, unsigned lane) { return offset + sign * b.offsets[lane]; });
}

Shape scaled(Shape shape, Bits factor) {
  shape.alignment = std::min<unsigned>(shape.alignment + std::countr_zero(factor), Shape::known);
  return map_offsets(shape, [&](Bits offset, unsigned) { return offset * factor; });
}

// The value as (bits that a segment shares) | (known low bits). Bitwise operations, right shifts
// and extensions act on the two parts separately.
Shape without_carries(Shape shape) {
  const Bits low = low_bits(shape.alignment);
  shape.segment = shape.segment_where_equal([&](unsigned l) { return shape.offsets[l] & ~low; });
  return map_offsets(shape, [&](Bits offset, unsigned) { return offset & low; });
}

Shape masked(Shape shape, Bits mask) {
  const Bits high = ~low_bits(shape.alignment);
  if ((mask & high) != 0 && (mask & high) != high) shape = without_carries(shape);
  shape.alignment = std::countr_zero(mask & high);
  return map_offsets(shape, [&](Bits offset, unsigned) { return offset & mask; });
}

Shape combined_bits(Shape shape, Bits bits, bool exclusive) {
  const Bits low = low_bits(shape.alignment);
  if (exclusive && bits == ~Bits{0})
    return map_offsets(shape, [](Bits at, unsigned) { return ~at; });
  if ((bits & ~low) != 0) shape = without_carries(shape);
  return map_offsets(
      shape, [&](Bits at, unsigned) { return exclusive ? at ^ (bits & low) : at | (bits & low); });
}

Shape shifted_right(const Shape& operand, unsigned count) {
  Shape shape = without_carries(operand);
  shape.alignment -= std::min(shape.alignment, count);
  return map_offsets(shape, [&](Bits offset, unsigned) { return offset >> count; });
}

// `tid < 64` is the same for a whole warp: the bound is a multiple of what the lanes differ by.
unsigned segment_of_comparison(const Shape& value, Shape bound,
                               llvm::CmpInst::Predicate predicate) {
  if (llvm::ICmpInst::isEquality(predicate) || !bound.is_uniform()) return 1;
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isLE(predicate)) {
    bound = map_offsets(bound, [](Bits offset, unsigned) { return offset + 1; });
  }
  const Bits high = ~low_bits(std::min({value.alignment, bound.trailing_zeros(), 63U}));
  return value.segment_where_equal([&](unsigned lane) { return value.offsets[lane] & high; });
}

std::optional<Shape> fold_lanes(const Instruction& instruction, ShapeOf shape_of, unsigned width) {
  if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(
          instruction) ||
      !llvm::all_of(instruction.operands(),
                    [&](const llvm::Value* operand) { return shape_of(operand).is_constant(); })) {
    return {};
  }
  llvm::SmallVector<llvm::Constant*, 3> operands;
  for (const llvm::Value* operand : instruction.operands()) {
    const Shape shape = shape_of(operand);
    llvm::SmallVector<llvm::Constant*, warp_size> lanes;
    for (unsigned lane = 0; lane < width; ++lane) {
      lanes.push_back(llvm::ConstantInt::getSigned(operand->getType(), shape.offsets[lane]));
    }
    operands.push_back(llvm::ConstantVector::get(lanes));
  }
  const llvm::DataLayout& layout = instruction.getDataLayout();
  const llvm::Constant* folded =
      llvm::isa<llvm::CastInst>(instruction)
          ? llvm::ConstantFoldCastOperand(instruction.getOpcode(), operands[0],
                                          llvm::FixedVectorType::get(instruction.getType(), width),
                                          layout)
          : llvm::ConstantFoldInstOperands(&instruction, operands, layout);
  Shape result = Shape::constant(width, 0);
  for (unsigned lane = 0; lane < width; ++lane) {
    // A lane that divides by zero is one that the code keeps from running.
    const auto* value = llvm::dyn_cast_or_null<llvm::ConstantInt>(
        folded ? folded->getAggregateElement(lane) : nullptr);
    if (!value) return Shape::varying(width);
    result.offsets[lane] = value->getSExtValue();
  }
  return result;
}

std::optional<Shape> with_constant(unsigned opcode, const Shape& shape, Bits constant) {
  switch (opcode) {
    case Instruction::Mul:
      return scaled(shape, constant);
    case Instruction::Shl:
      return scaled(shape, Bits{1} << (constant % 64));
    case Instruction::And:
      return masked(shape, constant);
    case Instruction::Or:
    case Instruction::Xor:
      return combined_bits(shape, constant, opcode == Instruction::Xor);
    case Instruction::LShr:
    case Instruction::AShr:
      return shifted_right(shape, constant % 64);
    default:
      return {};
  }
}

std::optional<Shape> integer_shape(const Instruction& instruction, ShapeOf shape_of,
                                   unsigned width) {
  if (!has_offsets(instruction.getType()) || !has_offsets(instruction.getOperand(0)->getType())) {
    return {};
  }
  if (auto folded = fold_lanes(instruction, shape_of, width)) return folded;
  const unsigned opcode = instruction.getOpcode();
  Shape a = shape_of(instruction.getOperand(0));
  if (a.is_varying()) return a;
  if (opcode == Instruction::Trunc || opcode == Instruction::Freeze) return a;
  if (opcode == Instruction::ZExt || opcode == Instruction::SExt) return without_carries(a);
  if (!llvm::isa<llvm::BinaryOperator, llvm::ICmpInst>(instruction)) return {};

  Shape b = shape_of(instruction.getOperand(1));
  if (b.is_varying()) return b;
  if (opcode == Instruction::Add) return sum(a, b, 1);
  if (opcode == Instruction::Sub) return sum(a, b, ~Bits{0});
  Shape flat{.width = width, .segment = std::min(a.flat_segment(), b.flat_segment())};
  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    flat.segment = std::max({flat.segment, segment_of_comparison(a, b, compare->getPredicate()),
                             segment_of_comparison(b, a, compare->getSwappedPredicate())});
    return flat;
  }
  if (instruction.isCommutative() && a.is_constant()) std::swap(a, b);
  if (b.is_constant() && b.is_uniform()) {
    if (auto shape = with_constant(opcode, a, b.offsets[0])) return shape;
  }
  if (opcode == Instruction::Mul) flat.alignment = a.trailing_zeros() + b.trailing_zeros();
  if (opcode == Instruction::Shl) flat.alignment = a.trailing_zeros();
  return flat;
}

Shape intrinsic_shape(const Instruction& call, ShapeOf shape_of, unsigned width) {
  switch (ir::intrinsic_called(call)) {
    case ir::Intrinsic::lane: {
      Shape lanes = Shape::strided(width, 1);
      lanes.alignment = Shape::known;
      return lanes;
    }
    case ir::Intrinsic::shuffle:
      if (shape_of(call.getOperand(1)).is_uniform()) return Shape::uniform(width);
      return Shape::varying(width);
    case ir::Intrinsic::scan:
    case ir::Intrinsic::exclusive_scan:
      return Shape::varying(width);
    default:
      return Shape::uniform(width);
  }
}

Shape raw_shape(const Instruction& instruction, ShapeOf shape_of, unsigned width) {
  if (ir::intrinsic_called(instruction) != ir::Intrinsic::none) {
    return intrinsic_shape(instruction, shape_of, width);
  }
  if (is_interior_test(instruction)) return Shape::uniform(width);
  if (is_leader(instruction)) {
    const Shape shape = shape_of(instruction.getOperand(0));
    return {.width = width, .segment = shape.is_varying() ? width : shape.segment};
  }
  if (is_far_test(instruction)) {
    Shape shape = shape_of(instruction.getOperand(0));
    shape.alignment = 0;
    return shape;
  }
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    return Shape::varying(width);
  }
  if (llvm::isa<llvm::LoadInst>(instruction)) {
    const bool shared = shape_of(instruction.getOperand(0)).is_uniform();
    return shared ? Shape::uniform(width) : Shape::varying(width);
  }
  if (auto shape = integer_shape(instruction, shape_of, width)) return *shape;
  if (const auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
    const unsigned agreeing = shape_of(select->getCondition()).flat_segment();
    Shape shape = meet(shape_of(select->getTrueValue()), shape_of(select->getFalseValue()),
                       select->getType());
    if (!shape.is_constant()) shape.segment = std::min(shape.segment, agreeing);
    return shape;
  }
  Shape flat = Shape::uniform(width);
  for (const llvm::Value* operand : instruction.operands()) {
    flat.segment = std::min(flat.segment, shape_of(operand).flat_segment());
  }
  return flat;
}

}  // namespace

Shape fit_to_type(const Shape& shape, const llvm::Type* type) {
  if (has_offsets(type)) return shape.normalised(type->getIntegerBitWidth());
  const Shape flat{.width = shape.width, .segment = shape.flat_segment()};
  return type->isPointerTy() || flat.is_uniform() ? flat.normalised(64)
                                                  : Shape::varying(flat.width);
}

Shape meet(const Shape& a, const Shape& b, const llvm::Type* type) {
  return fit_to_type(meet(a, b, has_offsets(type) ? type->getIntegerBitWidth() : 64), type);
}

Shape infer_shape(const Instruction& instruction, ShapeOf shape_of, unsigned width) {
  return fit_to_type(raw_shape(instruction, shape_of, width), instruction.getType());
}

}  // namespace crosswarp::cpu
