#include "compiler/cpu/prepare/far_indices.hpp"

#include <llvm/IR/Module.h>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {
namespace {

constexpr llvm::StringLiteral prefix = "cw.unless_far.";

}  // namespace

llvm::Value* create_far_test(llvm::IRBuilderBase& builder, llvm::Value* offset, llvm::Value* index,
                             std::uint64_t limit) {
  llvm::Type* type = index->getType();
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (prefix + llvm::Twine(type->getIntegerBitWidth())).str(), offset->getType(),
      offset->getType(), type, type);
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
  return builder.CreateCall(callee, {offset, index, llvm::ConstantInt::get(type, limit)});
}

bool is_far_test(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(prefix);
}

llvm::Value* expand_far_test(llvm::IRBuilderBase& builder, const llvm::Instruction& test,
                             llvm::Value* offset, llvm::Value* index) {
  const llvm::APInt& limit = llvm::cast<llvm::ConstantInt>(test.getOperand(2))->getValue();
  llvm::Type* type = index->getType();
  llvm::Value* is_near =
      builder.CreateICmpULT(builder.CreateAdd(index, llvm::ConstantInt::get(type, limit)),
                            llvm::ConstantInt::get(type, limit + limit));
  return builder.CreateSelect(is_near, offset,
                              llvm::ConstantInt::get(offset->getType(), far_offset));
}

}  // namespace crosswarp::cpu
