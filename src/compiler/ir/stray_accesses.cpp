#include "compiler/ir/stray_accesses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ir {

void keep_stray_accesses(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  llvm::DenseMap<llvm::AllocaInst*, llvm::Instruction*> stand_ins;
  for (llvm::Instruction& access : llvm::instructions(function)) {
    llvm::Use* address = address_operand(access);
    if (!address || !llvm::isa<llvm::GetElementPtrInst>(*address)) continue;
    llvm::APInt offset(64, 0);
    auto* array = llvm::dyn_cast<llvm::AllocaInst>(
        (*address)->stripAndAccumulateConstantOffsets(layout, offset, true));
    const auto bytes = array ? array->getAllocationSize(layout) : std::nullopt;
    if (!bytes || offset.ult(bytes->getFixedValue())) continue;

    llvm::Instruction*& stand_in = stand_ins[array];
    if (!stand_in) {
      stand_in = array->clone();
      stand_in->insertBefore(array->getIterator());
      stand_in->setName(array->getName() + ".stray");
    }
    llvm::IRBuilder<> builder(&access);
    llvm::Value* zero = builder.CreateCall(&declare(*function.getParent(), Intrinsic::opaque_zero));
    llvm::Value* hidden =
        builder.CreateAdd(builder.CreateZExt(zero, builder.getInt64Ty()), builder.getInt(offset));
    address->set(builder.CreatePtrAdd(stand_in, hidden));
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) load->setVolatile(true);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) store->setVolatile(true);
  }
}

}  // namespace crosswarp::ir
