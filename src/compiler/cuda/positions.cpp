#include "compiler/cuda/positions.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace crosswarp::cuda {
namespace {

llvm::Value* copy_in(llvm::Function& function, const llvm::GlobalVariable& variable,
                     const char* intrinsic) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::Type* word = builder.getInt32Ty();
  const llvm::FunctionCallee read =
      function.getParent()->getOrInsertFunction(intrinsic, word, word);
  llvm::Value* copy = builder.CreateAlloca(variable.getValueType());
  for (unsigned axis = 0; axis < 3; ++axis) {
    builder.CreateStore(builder.CreateCall(read, builder.getInt32(axis)),
                        builder.CreateConstGEP1_32(word, copy, axis));
  }
  return copy;
}

void define_position(llvm::Module& module, const char* name, const char* intrinsic) {
  llvm::GlobalVariable* variable = module.getNamedGlobal(name);
  if (!variable) return;
  // Code reaches it through a cast to a generic pointer, if it is in another space.
  auto* generic =
      llvm::ConstantExpr::getPointerCast(variable, llvm::PointerType::get(module.getContext(), 0));
  llvm::convertUsersOfConstantsToInstructions({generic});
  llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(generic->uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) continue;
    llvm::Value*& copy = copies[user->getFunction()];
    if (!copy) copy = copy_in(*user->getFunction(), *variable, intrinsic);
    use.set(copy);
  }
  variable->removeDeadConstantUsers();
}

}  // namespace

void define_positions(llvm::Module& module) {
  define_position(module, "threadIdx", "__cw_local_id");
  define_position(module, "blockIdx", "__cw_group_id");
  define_position(module, "blockDim", "__cw_launch_group_size");
  define_position(module, "gridDim", "__cw_group_count");
}

}  // namespace crosswarp::cuda
