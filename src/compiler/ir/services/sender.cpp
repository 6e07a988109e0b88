#include "compiler/ir/services/sender.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace crosswarp::ir {

using llvm::Value;

Value* Sender::linear(Intrinsic position, Intrinsic size) {
  const auto ask = [&](Intrinsic what, unsigned axis) {
    return word(builder.CreateCall(&declare(*kernel.getParent(), what), {builder.getInt32(axis)}));
  };
  Value* number = ask(position, 2);
  for (const unsigned axis : {1U, 0U}) {
    number = builder.CreateMul(number, ask(size, axis));
    number = builder.CreateAdd(number, ask(position, axis));
  }
  return number;
}

Value* Sender::word(Value* value) {
  if (!value->getType()->isPointerTy()) return builder.CreateZExt(value, builder.getInt64Ty());
  return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(value, builder.getPtrTy()),
                                builder.getInt64Ty());
}

Value* Sender::send(MessageSite site, const Words& words) {
  Words arguments{builder.getInt32(sites.size())};
  arguments.append(words);
  site.words = words.size();
  sites.push_back(std::move(site));
  return builder.CreateCall(&declare(*kernel.getParent(), Intrinsic::send), arguments);
}

void Sender::send_or_stop(MessageSite site, const Words& words) {
  Value* is_refused = builder.CreateIsNotNull(send(std::move(site), words));
  llvm::Instruction* rest = &*builder.GetInsertPoint();
  llvm::ReplaceInstWithInst(llvm::SplitBlockAndInsertIfThen(is_refused, rest->getIterator(), true),
                            llvm::ReturnInst::Create(kernel.getContext()));
  builder.SetInsertPoint(rest->getParent(), rest->getIterator());
}

void Sender::when(Value* condition, llvm::function_ref<void()> body) {
  llvm::Instruction* rest = &*builder.GetInsertPoint();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, rest->getIterator(), false));
  body();
  builder.SetInsertPoint(rest->getParent(), rest->getIterator());
}

llvm::AllocaInst* Sender::new_variable(llvm::Type* type) {
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  llvm::AllocaInst* variable = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  llvm::IRBuilder<>(&entry, entry.getFirstNonPHIOrDbgOrAlloca())
      .CreateStore(llvm::Constant::getNullValue(type), variable);
  return variable;
}

}  // namespace crosswarp::ir
