#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "compiler/ir/intrinsics.hpp"
#include "core/messages.hpp"

namespace crosswarp::ir {

using Words = llvm::SmallVector<llvm::Value*, 16>;

/// Writes the code that sends messages, and keeps their sites.
class Sender {
 public:
  explicit Sender(llvm::Function& sending) : kernel(sending), builder(sending.getContext()) {}

  llvm::Function& kernel;
  llvm::IRBuilder<> builder;
  std::vector<MessageSite> sites;

  /// The thread's number in its launch, x fastest.
  llvm::Value* thread() { return linear(Intrinsic::global_id, Intrinsic::total_threads); }
  llvm::Value* group() { return linear(Intrinsic::group_id, Intrinsic::group_count); }

  /// An integer or pointer, widened with zeros.
  llvm::Value* word(llvm::Value* value);

  /// Returns `__cw_send`'s result.
  llvm::Value* send(MessageSite site, const Words& words);

  /// The thread ends if the host can take no more, so that a flood of messages ends too.
  void send_or_stop(MessageSite site, const Words& words);

  /// The builder must be before an instruction, and is there again afterwards.
  void when(llvm::Value* condition, llvm::function_ref<void()> body);

  /// A private variable that starts as zero.
  llvm::AllocaInst* new_variable(llvm::Type* type);
  llvm::Value* read(llvm::AllocaInst* variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

 private:
  llvm::Value* linear(Intrinsic position, Intrinsic size);
};

}  // namespace crosswarp::ir
