#include "compiler/ptx/outbox.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::Value;

void append(llvm::CallInst& send, Value* outbox, Value* tag) {
  llvm::IRBuilder<> builder(&send);
  llvm::Type* word = builder.getInt64Ty();
  const auto field = [&](std::uint64_t offset) {
    return builder.CreatePtrAdd(outbox, builder.getInt64(offset));
  };
  const auto count_up = [&](std::uint64_t offset, Value* amount) {
    return builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, field(offset), amount, {},
                                   llvm::AtomicOrdering::Monotonic);
  };
  Value* words = builder.getInt64(send.arg_size());
  Value* start = count_up(offsetof(Outbox, reserved), words);
  Value* capacity = builder.CreateLoad(word, field(offsetof(Outbox, capacity)));
  Value* is_full = builder.CreateICmpUGT(builder.CreateAdd(start, words), capacity);
  send.replaceAllUsesWith(builder.CreateZExt(is_full, send.getType()));

  llvm::Instruction* drop = nullptr;
  llvm::Instruction* write = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(is_full, &send, &drop, &write);
  builder.SetInsertPoint(write);
  Value* message = builder.CreateGEP(word, field(sizeof(Outbox)), start);
  for (const llvm::Use& argument : send.args()) {
    Value* value = builder.CreateZExt(argument, word);
    if (argument.getOperandNo() == 0) value = builder.CreateOr(tag, value);
    builder.CreateStore(value, builder.CreateConstGEP1_32(word, message, argument.getOperandNo()));
  }

  builder.SetInsertPoint(drop);
  count_up(offsetof(Outbox, dropped), builder.getInt64(1));
  // Only the first message that does not fit starts within the outbox, or at its end.
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateICmpULE(start, capacity), drop, false));
  builder.CreateStore(start, field(offsetof(Outbox, kept)));
  send.eraseFromParent();
}

}  // namespace

void send_to_outbox(llvm::Function& kernel, const BlockReader& reader) {
  llvm::SmallVector<llvm::CallInst*> sends;
  for (llvm::Instruction& each : llvm::instructions(kernel)) {
    if (ir::intrinsic_called(each) == ir::Intrinsic::send)
      sends.push_back(llvm::cast<llvm::CallInst>(&each));
  }
  llvm::IRBuilder<>& builder = reader.builder;
  Value* outbox = reader.address(offsetof(Header, outbox));
  Value* tag = builder.CreateShl(
      builder.CreateZExt(reader.word(offsetof(Header, tag)), builder.getInt64Ty()), 32);
  for (llvm::CallInst* send : sends) append(*send, outbox, tag);
}

}  // namespace crosswarp::ptx
