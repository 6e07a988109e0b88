#include "compiler/cpu/prepare/markers.hpp"

#include <llvm/IR/Module.h>

namespace crosswarp::cpu {

llvm::Value* call_marker(llvm::IRBuilderBase& builder, const llvm::Twine& name,
                         llvm::FunctionType* type, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::FunctionCallee callee =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name.str(), type);
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
  return builder.CreateCall(callee, arguments);
}

bool is_marker(const llvm::Value& value, llvm::StringRef prefix) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(prefix);
}

}  // namespace crosswarp::cpu
