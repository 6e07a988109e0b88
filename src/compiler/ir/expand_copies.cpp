#include "compiler/ir/expand_copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace crosswarp::ir {
namespace {

using llvm::Value;

constexpr std::uint64_t max_unrolled_pieces = 16;

// The size of the first scalar in the array that `pointer` points into, if that is known.
std::uint64_t element_bytes(const Value* pointer, const llvm::DataLayout& layout) {
  const Value* object = llvm::getUnderlyingObject(pointer);
  llvm::Type* type = nullptr;
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(object)) {
    type = local->getAllocatedType();
  } else if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object)) {
    type = global->getValueType();
  }
  while (type && type->getNumContainedTypes() > 0) type = type->getContainedType(0);
  return type ? llvm::bit_floor(std::max<std::uint64_t>(layout.getTypeAllocSize(type), 1)) : 4;
}

std::uint64_t piece_bytes(const llvm::MemIntrinsic& call) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (!length) return 1;
  const llvm::DataLayout& layout = call.getDataLayout();
  llvm::Align piece = llvm::commonAlignment(llvm::Align(4), length->getZExtValue());
  const auto limit_by = [&](const Value* pointer, llvm::MaybeAlign align) {
    piece = std::min({piece, align.valueOrOne(), llvm::Align(element_bytes(pointer, layout))});
  };
  limit_by(call.getRawDest(), call.getDestAlign());
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    limit_by(copy->getRawSource(), copy->getSourceAlign());
  }
  return piece.value();
}

void expand(llvm::MemIntrinsic& call) {
  llvm::IRBuilder<> builder(&call);
  const std::uint64_t bytes = piece_bytes(call);
  llvm::IntegerType* piece = builder.getIntNTy(bytes * 8);
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  // A card moves the pieces of an aligned vector with one instruction.
  const auto alignment_at = [&](llvm::MaybeAlign whole, const Value* index) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
    return llvm::commonAlignment(whole.valueOrOne(), bytes * (known ? known->getZExtValue() : 1));
  };
  const auto read = [&](Value* index) -> Value* {
    if (copy) {
      return builder.CreateAlignedLoad(piece, builder.CreateGEP(piece, copy->getRawSource(), index),
                                       alignment_at(copy->getSourceAlign(), index),
                                       call.isVolatile());
    }
    Value* byte = builder.CreateZExt(llvm::cast<llvm::MemSetInst>(call).getValue(), piece);
    return builder.CreateMul(byte, builder.getInt(llvm::APInt::getSplat(bytes * 8, {8, 1})));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(piece, call.getRawDest(), index),
                               alignment_at(call.getDestAlign(), index), call.isVolatile());
  };

  Value* count = builder.CreateUDiv(builder.CreateZExt(call.getLength(), builder.getInt64Ty()),
                                    builder.getInt64(bytes));
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
  if (known && known->getZExtValue() <= max_unrolled_pieces) {
    llvm::SmallVector<Value*> values;
    for (unsigned i = 0; i < known->getZExtValue(); ++i)
      values.push_back(read(builder.getInt64(i)));
    for (unsigned i = 0; i < values.size(); ++i) write(builder.getInt64(i), values[i]);
    return;
  }

  llvm::Instruction* start =
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), call.getIterator(), false);
  auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(count, start->getIterator());
  builder.SetInsertPoint(body);
  if (llvm::isa<llvm::MemMoveInst>(call)) {
    Value* backwards =
        builder.CreateICmpUGT(builder.CreatePtrToInt(call.getRawDest(), count->getType()),
                              builder.CreatePtrToInt(copy->getRawSource(), count->getType()));
    index =
        builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)), index);
  }
  write(index, read(index));
}

}  // namespace

void expand_copies(llvm::Function& function) {
  llvm::SmallVector<llvm::MemIntrinsic*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
  }
  for (llvm::MemIntrinsic* call : calls) {
    expand(*call);
    call->eraseFromParent();
  }
}

}  // namespace crosswarp::ir
