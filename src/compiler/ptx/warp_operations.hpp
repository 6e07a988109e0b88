#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

/// Replaces barriers and warp operations with PTX's own. Needs what `Divergence` needs.
void lower_cooperation(llvm::Function& entry, const Variant& variant);

/// Moves a value of 32 or 64 bits, through a function that moves 32-bit integers.
llvm::Value* by_words(llvm::IRBuilder<>& builder, llvm::Value* value,
                      llvm::function_ref<llvm::Value*(llvm::Value*)> move);

}  // namespace crosswarp::ptx
