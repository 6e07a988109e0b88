#pragma once

#include "compiler/cpu/thread_function.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

struct Extent {
  llvm::Value* before;  ///< The bytes before the parameter's pointer.
  llvm::Value* total;
};

/// Reads a parameter's extent at the start of one thread's code, before it is widened.
inline Extent load_extent(llvm::Argument& parameter, bool may_be_reversed) {
  llvm::Function& thread = *parameter.getParent();
  llvm::Argument* buffers = context(thread, Context::buffers);
  // So that these reads need no guard of their own.
  thread.addDereferenceableParamAttr(buffers->getArgNo(),
                                     (thread.arg_size() - context_size) * sizeof(Buffer));
  llvm::IRBuilder<> builder(&thread.getEntryBlock(),
                            thread.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto field = [&](std::size_t offset) {
    return load_invariant(builder, builder.getInt64Ty(), buffers,
                          parameter.getArgNo() * sizeof(Buffer) + offset);
  };
  llvm::Value* after = field(offsetof(Buffer, bytes));
  if (!may_be_reversed) return {builder.getInt64(0), after};
  llvm::Value* before = field(offsetof(Buffer, bytes_before));
  return {before, builder.CreateAdd(before, after)};
}

}  // namespace crosswarp::cpu
