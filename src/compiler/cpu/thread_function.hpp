#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

/// What the driver passes to a warp after the kernel's own parameters.
enum class Context : std::uint8_t {
  sizes,    ///< Points at `Sizes`.
  buffers,  ///< Points at a `Buffer` for each parameter.
  fault,    ///< Points at the worker's `ScratchHeader`, and so at its `Fault`.
  group_x,
  group_y,
  group_z,
  warp,
  group_memory,
  private_memory,
  frame,  ///< Where the warp keeps its values while it waits.
  state,  ///< Where it resumes.
};

inline constexpr unsigned context_size = static_cast<unsigned>(Context::state) + 1;

inline llvm::Argument* context(const llvm::Function& function, Context which, unsigned axis = 0) {
  return function.getArg(function.arg_size() - context_size + static_cast<unsigned>(which) + axis);
}

/// Reads what no kernel changes, and is always there to read.
inline llvm::Value* load_invariant(llvm::IRBuilderBase& builder, llvm::Type* type,
                                   llvm::Value* base, std::size_t offset) {
  llvm::LoadInst* load =
      builder.CreateLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

/// Of data that will be read, into every cache.
inline void create_prefetch(llvm::IRBuilderBase& builder, llvm::Value* address) {
  builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {address->getType()},
                          {address, builder.getInt32(0), builder.getInt32(3), builder.getInt32(1)});
}

}  // namespace crosswarp::cpu
