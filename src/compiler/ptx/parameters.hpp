#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/lowered_kernel.hpp"
#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

/// Reads a parameter block, in parameter space or in device memory.
struct BlockReader {
  llvm::IRBuilder<>& builder;
  llvm::Value* block;

  llvm::Value* read(llvm::Type* type, std::uint64_t offset) const;
  llvm::Value* word(std::uint64_t offset) const { return read(builder.getInt32Ty(), offset); }
  llvm::Value* address(std::uint64_t offset) const;
};

/// Fills in the image's slots and its `parameter_bytes`.
void lay_out_parameters(llvm::Function& kernel, const LoweredKernel& lowered,
                        const Variant& variant, Image& image);

/// Moves the kernel's group arrays to dynamic shared memory, if they are too large to be declared.
/// Returns the bytes that they take there.
std::uint32_t move_large_group_arrays(llvm::Module& module);

/// The start of dynamic shared memory.
llvm::Constant* dynamic_shared_memory(llvm::Module& module);

/// Replaces the kernel's arguments with what the block holds for them.
void bind_parameters(llvm::Function& kernel, const Signature& signature, const Image& image,
                     const BlockReader& reader);

}  // namespace crosswarp::ptx
