#include "compiler/cpu/widen/lanes.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace crosswarp::cpu {
namespace {

using llvm::Value;

// Vectors of odd integers are packed in memory, so their elements have no address.
llvm::Type* addressable(llvm::Type* type) {
  if (!type->isIntegerTy()) return type;
  return llvm::Type::getIntNTy(type->getContext(),
                               std::max(8U, llvm::bit_ceil(type->getIntegerBitWidth())));
}

Value* resized(llvm::IRBuilderBase& builder, Value* value, llvm::Type* element) {
  if (!element->isIntegerTy()) return value;
  return builder.CreateZExtOrTrunc(value, value->getType()->getWithNewType(element));
}

}  // namespace

Value* concatenate(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : llvm::concatenateVectors(builder, vectors);
}

Lanes::Lanes(const ShapeAnalysis& analysis, const Ranges& ranges, const VectorUnit& unit,
             llvm::Function& warp)
    : analysis(analysis),
      ranges(ranges),
      unit(unit),
      width(analysis.width()),
      builder(llvm::BasicBlock::Create(warp.getContext(), "entry", &warp)),
      mask(full_mask()),
      warp_(warp) {}

llvm::FixedVectorType* Lanes::vector_type(llvm::Type* element) const {
  return llvm::FixedVectorType::get(element, width);
}

llvm::Constant* Lanes::full_mask() {
  return builder.getInt32(llvm::maskTrailingOnes<std::uint32_t>(width));
}

Value* Lanes::scalar(Value* value, unsigned lane) {
  // One lane's undefined value would make a whole mask undefined.
  if (llvm::isa<llvm::UndefValue>(value)) return llvm::Constant::getNullValue(value->getType());
  if (llvm::isa<llvm::Constant>(value)) return value;
  const Shape known = shape(value);
  const auto number = [&](std::int64_t offset) {
    return llvm::ConstantInt::get(value->getType(), offset, true, true);
  };
  if (known.is_constant()) return number(known.offsets[lane]);
  Value* leader = values_.at(value).leaders[lane / known.segment];
  if (known.from_leader(lane) == 0) return leader;
  return builder.CreateAdd(leader, number(known.from_leader(lane)));
}

Values Lanes::leaders(Value* value) {
  const unsigned segment = shape(value).segment;
  Values scalars;
  for (unsigned lane = 0; lane < width; lane += segment) scalars.push_back(scalar(value, lane));
  return scalars;
}

Value* Lanes::vector(Value* value) {
  const Shape known = shape(value);
  if (!known.is_varying()) return spread(leaders(value), known);
  // A vector of conditions is packed to leave its block, which costs more than comparing again.
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(value);
  if (test && !shape(test->getOperand(0)).is_varying() &&
      !shape(test->getOperand(1)).is_varying()) {
    Value* left = vector(test->getOperand(0));
    return builder.CreateICmp(test->getPredicate(), left, vector(test->getOperand(1)));
  }
  const Wide& wide = values_.at(value);
  return wide.vector ? wide.vector : to_conditions(wide.bits, builder.getInt32Ty());
}

Value* Lanes::spread(llvm::ArrayRef<Value*> leaders, const Shape& shape) {
  Values segments;
  for (Value* leader : leaders)
    segments.push_back(builder.CreateVectorSplat(shape.segment, leader));
  Value* flat = concatenate(builder, segments);
  if (shape.has_stride(0)) return flat;
  llvm::SmallVector<llvm::Constant*, warp_size> offsets;
  for (unsigned lane = 0; lane < width; ++lane) {
    offsets.push_back(
        llvm::ConstantInt::get(leaders.front()->getType(), shape.from_leader(lane), true, true));
  }
  return builder.CreateAdd(flat, llvm::ConstantVector::get(offsets));
}

bool Lanes::has_cheap_bits(Value* condition) const {
  return !shape(condition).is_varying() || values_.at(condition).bits;
}

Value* Lanes::bits(Value* condition) {
  const Shape known = shape(condition);
  if (known.is_varying()) {
    const Wide& wide = values_.at(condition);
    return wide.bits ? wide.bits : to_bits(vector(condition));
  }
  Value* result = nullptr;
  for (unsigned first = 0; first < width; first += known.segment) {
    std::uint32_t like_leader = 0;
    std::uint32_t unlike_leader = 0;
    for (unsigned lane = first; lane < first + known.segment; ++lane) {
      (known.from_leader(lane) == 0 ? like_leader : unlike_leader) |= 1U << lane;
    }
    Value* segment = builder.CreateSelect(scalar(condition, first), builder.getInt32(like_leader),
                                          builder.getInt32(unlike_leader));
    result = result ? builder.CreateOr(result, segment) : segment;
  }
  return result;
}

Value* Lanes::to_bits(Value* conditions) {
  return builder.CreateZExt(builder.CreateBitCast(conditions, builder.getIntNTy(width)),
                            builder.getInt32Ty());
}

Value* Lanes::to_conditions(Value* bits, llvm::Type* element) {
  const bool is_narrow = !element->isPointerTy() && element->getScalarSizeInBits() < 32;
  if (unit.has_mask_registers || is_narrow) {
    return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(width)),
                                 vector_type(builder.getInt1Ty()));
  }
  // Blends and masked moves read each element's sign bit.
  llvm::SmallVector<std::uint32_t, warp_size> shifts;
  for (unsigned lane = 0; lane < width; ++lane) shifts.push_back(31 - lane);
  return builder.CreateIsNeg(
      builder.CreateShl(builder.CreateVectorSplat(width, bits),
                        llvm::ConstantDataVector::get(builder.getContext(), shifts)));
}

Value* Lanes::blend(Value* bits, Value* chosen, Value* other) {
  if (bits == full_mask()) return chosen;
  return builder.CreateSelect(to_conditions(bits, chosen->getType()->getScalarType()), chosen,
                              other);
}

Value* Lanes::first_active_lane() {
  if (is_full()) return builder.getInt32(0);
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, mask, builder.getTrue());
}

llvm::BasicBlock* Lanes::new_block(const char* name) {
  return llvm::BasicBlock::Create(builder.getContext(), name, &warp_);
}

llvm::AllocaInst* Lanes::new_variable(llvm::Type* type) {
  llvm::BasicBlock& entry = warp_.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Values Lanes::choose(Value* condition, llvm::function_ref<Values()> usual,
                     llvm::function_ref<Values()> rare, unsigned odds) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    return known->isOne() ? usual() : rare();
  }
  llvm::BasicBlock* usual_block = new_block("usual");
  llvm::BasicBlock* rare_block = new_block("rare");
  llvm::BasicBlock* merge = new_block("merge");
  builder.CreateCondBr(condition, usual_block, rare_block,
                       llvm::MDBuilder(builder.getContext()).createBranchWeights(odds, 1));
  Values merged;
  for (const auto& [block, emit] : {std::pair(usual_block, usual), std::pair(rare_block, rare)}) {
    builder.SetInsertPoint(block);
    for (const auto& [index, result] : llvm::enumerate(emit())) {
      if (index == merged.size()) {
        merged.push_back(llvm::PHINode::Create(result->getType(), 2, "", merge));
      }
      llvm::cast<llvm::PHINode>(merged[index])->addIncoming(result, builder.GetInsertBlock());
    }
    builder.CreateBr(merge);
  }
  builder.SetInsertPoint(merge);
  return merged;
}

Value* Lanes::slot_memory(unsigned slot, llvm::Type* element) {
  llvm::AllocaInst*& memory = slots_[{slot, element}];
  if (!memory) {
    memory = new_variable(llvm::ArrayType::get(element, width));
    memory->setAlignment(llvm::Align(unit.bytes));
  }
  return memory;
}

Value* Lanes::temporary(std::size_t bytes) {
  return slot_memory(0, llvm::ArrayType::get(builder.getInt8Ty(), llvm::divideCeil(bytes, width)));
}

Value* Lanes::spill(Value* vector, unsigned slot) {
  llvm::Type* element = addressable(vector->getType()->getScalarType());
  Value* memory = slot_memory(slot, element);
  builder.CreateAlignedStore(resized(builder, vector, element), memory, llvm::Align(unit.bytes));
  return memory;
}

Values Lanes::elements(Value* vector) {
  llvm::Type* type = vector->getType()->getScalarType();
  Value* memory = spill(vector, 0);
  Values scalars;
  for (unsigned lane = 0; lane < width; ++lane) {
    scalars.push_back(builder.CreateLoad(type, builder.CreateConstGEP1_32(type, memory, lane)));
  }
  return scalars;
}

Values Lanes::for_each_lane(llvm::ArrayRef<Value*> inputs, LaneBody body, unsigned copies) {
  Values sources;
  for (Value* input : inputs) sources.push_back(spill(input, sources.size()));
  llvm::SmallVector<llvm::Type*, 4> result_types;
  const auto result_memory = [&](unsigned index) {
    return slot_memory(inputs.size() + index, addressable(result_types[index]));
  };
  const auto run_lane = [&](Value* lane) {
    current_lane_ = lane;
    Values scalars;
    for (const auto& [input, source] : llvm::zip(inputs, sources)) {
      llvm::Type* type = input->getType()->getScalarType();
      llvm::Type* stored = addressable(type);
      scalars.push_back(resized(
          builder, builder.CreateLoad(stored, builder.CreateGEP(stored, source, lane)), type));
    }
    return body(scalars);
  };
  // Neighbours' results are stored as one vector, which a load of the whole need not wait for.
  // LLVM would split a store that is not volatile.
  const auto run_lanes = [&](Value* first, unsigned count) {
    Values rows;
    for (unsigned step = 0; step < count; ++step) {
      Value* lane = step == 0 ? first : builder.CreateAdd(first, builder.getInt64(step));
      for (const auto& [index, result] : llvm::enumerate(run_lane(lane))) {
        llvm::Type* stored = addressable(result->getType());
        if (step == 0) {
          result_types.push_back(result->getType());
          rows.push_back(llvm::PoisonValue::get(llvm::FixedVectorType::get(stored, count)));
        }
        rows[index] =
            builder.CreateInsertElement(rows[index], resized(builder, result, stored), step);
      }
    }
    for (const auto& [index, row] : llvm::enumerate(rows)) {
      llvm::Type* stored = row->getType()->getScalarType();
      builder.CreateAlignedStore(row, builder.CreateGEP(stored, result_memory(index), first),
                                 llvm::Align(1), /*isVolatile=*/true);
    }
  };

  // A whole warp counts up to its width; a mask has its lowest bit cleared until none is left.
  Value* start = is_full() ? builder.getInt64(0) : builder.CreateZExt(mask, builder.getInt64Ty());
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* loop = new_block("lane");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* progress = builder.CreatePHI(start->getType(), 2);
  const auto plus = [&](std::int64_t step) {
    return builder.CreateAdd(progress, builder.getInt64(step));
  };
  if (is_full()) {
    run_lanes(progress, copies);
  } else {
    run_lanes(builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, progress, builder.getTrue()), 1);
  }
  Value* next = is_full() ? plus(copies) : builder.CreateAnd(progress, plus(-1));
  progress->addIncoming(start, before);
  progress->addIncoming(next, builder.GetInsertBlock());
  llvm::BasicBlock* after = new_block("lanes_done");
  builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt64(is_full() ? width : 0)), after,
                       loop);
  builder.SetInsertPoint(after);

  Values results;
  for (const auto& [index, type] : llvm::enumerate(result_types)) {
    Value* stored = builder.CreateAlignedLoad(vector_type(addressable(type)), result_memory(index),
                                              llvm::Align(unit.bytes));
    results.push_back(resized(builder, stored, type));
  }
  return results;
}

}  // namespace crosswarp::cpu
