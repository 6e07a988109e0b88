#pragma once

#include <llvm/IR/Instructions.h>

#include "core/kernel_signature.hpp"
#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

/// Says that nothing writes what the load reads while the kernel runs. It can then go through the
/// read-only cache, and threads that read one address get one value.
void mark_unchanging(llvm::LoadInst& load);
bool is_unchanging(const llvm::LoadInst& load);

/// Marks the loads of constants, and of the parameters that no other can be used to write.
void mark_unchanging_loads(llvm::Function& kernel, const Signature& signature,
                           const Variant& variant);

/// Limits atomics and fences to the card, and makes those on a thread's own memory plain.
void scope_atomics(llvm::Function& entry);

}  // namespace crosswarp::ptx
