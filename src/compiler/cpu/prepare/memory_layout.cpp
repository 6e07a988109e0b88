#include "compiler/cpu/prepare/memory_layout.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

std::uint64_t accessed_bytes(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(ir::accessed_type(access));
}

// The unit in which the lanes' copies can alternate: no access straddles one. Zero if there is
// none.
std::uint64_t interleaving_unit(llvm::AllocaInst& array, const ir::ObjectUses& uses) {
  if (uses.escapes) return 0;
  std::uint64_t unit = 1;
  for (Instruction* access : uses.accesses) {
    const std::uint64_t bytes = accessed_bytes(*access);
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) || address_of(*access).root != &array ||
        !llvm::isPowerOf2_64(bytes) || llvm::getLoadStoreAlignment(access) < bytes) {
      return 0;
    }
    unit = std::max(unit, bytes);
  }
  return array.getAlign() >= unit ? unit : 0;
}

class PrivateLayout {
 public:
  PrivateLayout(llvm::Function& thread, unsigned width)
      : builder_(&*thread.getEntryBlock().getFirstInsertionPt()),
        memory_(context(thread, Context::private_memory)),
        lane_(builder_.CreateCall(&ir::declare(*thread.getParent(), ir::Intrinsic::lane))),
        width_(width) {}

  std::uint64_t size() const { return size_; }

  void place(llvm::AllocaInst& array) {
    const std::uint64_t bytes =
        llvm::alignTo(*array.getAllocationSize(array.getDataLayout()), array.getAlign());
    const ir::ObjectUses uses = ir::uses_of(array);
    const std::uint64_t unit = interleaving_unit(array, uses);
    for (Instruction* access : uses.accesses) {
      builder_.SetInsertPoint(access);
      const Address address = address_of(*access);
      if (address.root != &array) continue;
      Value* offset = builder_.CreateAdd(
          address.offset ? builder_.CreateTrunc(address.offset, builder_.getInt32Ty()) : number(0),
          number(address.constant));
      Value* moved = unit ? interleaved(offset, unit, accessed_bytes(*access))
                          : builder_.CreateAdd(own(bytes), offset);
      ir::address_operand(*access)->set(builder_.CreatePtrAdd(memory_, moved));
    }
    builder_.SetInsertPoint(lane_->getNextNode());
    array.replaceAllUsesWith(builder_.CreatePtrAdd(memory_, own(bytes)));
    array.eraseFromParent();
    size_ += llvm::alignTo(bytes * width_, scratch_alignment);
  }

 private:
  Value* number(std::uint64_t value) {
    return builder_.getInt32(static_cast<std::uint32_t>(value));
  }

  Value* own(std::uint64_t bytes_each) {
    return builder_.CreateAdd(builder_.CreateMul(lane_, number(bytes_each)), number(size_));
  }

  Value* interleaved(Value* offset, std::uint64_t unit, std::uint64_t bytes) {
    Value* start = own(unit);
    if (bytes < unit) {
      start = builder_.CreateAdd(start, builder_.CreateAnd(offset, number(unit - 1)));
      offset = builder_.CreateAnd(offset, number(-unit));
    }
    return builder_.CreateAdd(start, builder_.CreateMul(offset, number(width_)));
  }

  llvm::IRBuilder<> builder_;
  Value* memory_;
  Instruction* lane_;
  unsigned width_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::uint64_t place_group_arrays(llvm::Function& thread) {
  std::uint64_t size = 0;
  for (llvm::GlobalVariable* array : ir::group_arrays(*thread.getParent())) {
    llvm::convertUsersOfConstantsToInstructions({array});
    llvm::IRBuilder<> builder(&*thread.getEntryBlock().getFirstInsertionPt());
    Value* start =
        builder.CreatePtrAdd(context(thread, Context::group_memory), builder.getInt64(size));
    array->replaceUsesWithIf(builder.CreateAddrSpaceCast(start, array->getType()),
                             [](llvm::Use& use) { return llvm::isa<Instruction>(use.getUser()); });
    size += llvm::alignTo(thread.getDataLayout().getTypeAllocSize(array->getValueType()),
                          scratch_alignment);
  }
  return size;
}

std::uint64_t place_private_arrays(llvm::Function& thread, unsigned width) {
  llvm::SmallVector<llvm::AllocaInst*> arrays;
  for (Instruction& instruction : llvm::instructions(thread)) {
    if (auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) arrays.push_back(array);
  }
  PrivateLayout layout(thread, width);
  for (llvm::AllocaInst* array : arrays) layout.place(*array);
  return layout.size();
}

}  // namespace crosswarp::cpu
