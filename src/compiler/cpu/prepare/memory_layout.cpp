#include "compiler/cpu/prepare/memory_layout.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <numeric>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

// The unit in which the lanes' copies can alternate: no access straddles one. Zero if there is
// none.
std::uint64_t interleaving_unit(llvm::AllocaInst& array, const ir::ObjectUses& uses) {
  if (uses.escapes) return 0;
  std::uint64_t unit = 1;
  for (Instruction* access : uses.accesses) {
    const std::uint64_t bytes = ir::accessed_bytes(*access);
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) || address_of(*access).root != &array ||
        !llvm::isPowerOf2_64(bytes) || llvm::getLoadStoreAlignment(access) < bytes) {
      return 0;
    }
    unit = std::max(unit, bytes);
  }
  return array.getAlign() >= unit ? unit : 0;
}

class ArrayMerger {
 public:
  ArrayMerger(llvm::Function& thread, unsigned width)
      : builder_(&*thread.getEntryBlock().getFirstInsertionPt()),
        lane_(builder_.CreateCall(&ir::declare(*thread.getParent(), ir::Intrinsic::lane))),
        width_(width) {}

  void merge(llvm::AllocaInst& array) {
    const std::uint64_t bytes =
        llvm::alignTo(*array.getAllocationSize(array.getDataLayout()), array.getAlign());
    // It has as many elements as the thread's array, each as wide as all the lanes' together.
    const std::uint64_t element =
        std::gcd<std::uint64_t>(bytes, ir::facts_of_array(array).element_bytes);
    llvm::Type* type = llvm::ArrayType::get(
        llvm::StructType::get(llvm::ArrayType::get(builder_.getInt8Ty(), element * width_)),
        bytes / element);
    auto* merged = new llvm::GlobalVariable(
        *array.getModule(), type, false, llvm::GlobalValue::InternalLinkage,
        llvm::UndefValue::get(type), array.getName() + ".lanes", nullptr,
        llvm::GlobalValue::NotThreadLocal, private_space);
    merged->setAlignment(llvm::Align(scratch_alignment));
    const ir::ObjectUses uses = ir::uses_of(array);
    const std::uint64_t unit = interleaving_unit(array, uses);
    for (Instruction* access : uses.accesses) {
      builder_.SetInsertPoint(access);
      const Address address = address_of(*access);
      if (address.root != &array) continue;
      Value* offset = builder_.CreateAdd(
          address.offset ? builder_.CreateTrunc(address.offset, builder_.getInt32Ty()) : number(0),
          number(address.constant));
      const std::uint64_t accessed = ir::accessed_bytes(*access);
      offset =
          unit ? interleaved(offset, unit, accessed) : one_after_another(offset, bytes, accessed);
      ir::address_operand(*access)->set(builder_.CreatePtrAdd(merged, offset));
    }
    builder_.SetInsertPoint(lane_->getNextNode());
    array.replaceAllUsesWith(
        builder_.CreatePtrAdd(builder_.CreateAddrSpaceCast(merged, array.getType()), own(bytes)));
    array.eraseFromParent();
  }

 private:
  Value* number(std::uint64_t value) {
    return builder_.getInt32(static_cast<std::uint32_t>(value));
  }
  Value* own(std::uint64_t bytes_each) {
    return width_ == 1 ? number(0) : builder_.CreateMul(lane_, number(bytes_each));
  }

  // An offset in one lane's copy as one in the whole. A huge one must not wrap back into range.
  Value* scaled(Value* offset) {
    const std::uint64_t limit = INT32_MAX / width_;
    offset = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, offset, number(limit));
    offset = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, offset, number(-limit));
    return builder_.CreateMul(offset, number(width_));
  }

  Value* interleaved(Value* offset, std::uint64_t unit, std::uint64_t accessed) {
    Value* start = own(unit);
    if (accessed < unit) {
      start = builder_.CreateAdd(start, builder_.CreateAnd(offset, number(unit - 1)));
      offset = builder_.CreateAnd(offset, number(-unit));
    }
    return builder_.CreateAdd(start, builder_.CreateMul(offset, number(width_)));
  }

  // An access outside the lane's own copy is sent outside them all, where the guards stop it.
  Value* one_after_another(Value* offset, std::uint64_t bytes, std::uint64_t accessed) {
    Value* is_within =
        builder_.CreateICmpULT(offset, number(std::max(bytes + 1, accessed) - accessed));
    Value* last = builder_.CreateAdd(offset, number(accessed - 1));
    Value* outside = scaled(builder_.CreateSelect(builder_.CreateIsNeg(offset), offset, last));
    return builder_.CreateSelect(is_within, builder_.CreateAdd(own(bytes), offset), outside);
  }

  llvm::IRBuilder<> builder_;
  Instruction* lane_;
  unsigned width_;
};

}  // namespace

void merge_private_arrays(llvm::Function& thread, unsigned width) {
  llvm::SmallVector<llvm::AllocaInst*> arrays;
  for (Instruction& instruction : llvm::instructions(thread)) {
    if (auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) arrays.push_back(array);
  }
  ArrayMerger merger(thread, width);
  for (llvm::AllocaInst* array : arrays) merger.merge(*array);
}

std::uint64_t place_arrays(llvm::Function& warp, unsigned space, Context memory) {
  std::uint64_t size = 0;
  for (llvm::GlobalVariable* array : ir::arrays_in(*warp.getParent(), space)) {
    llvm::convertUsersOfConstantsToInstructions({array});
    llvm::IRBuilder<> builder(&*warp.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* start = builder.CreatePtrAdd(context(warp, memory), builder.getInt64(size));
    array->replaceUsesWithIf(builder.CreateAddrSpaceCast(start, array->getType()),
                             [](llvm::Use& use) { return llvm::isa<Instruction>(use.getUser()); });
    size += llvm::alignTo(warp.getDataLayout().getTypeAllocSize(array->getValueType()),
                          scratch_alignment);
  }
  return size;
}

}  // namespace crosswarp::cpu
