#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::ptx {

/// Adds `for (i = first; i < end; i += step)`, not to be unrolled, and moves the builder into its
/// body. Returns i.
llvm::Value* open_loop(llvm::IRBuilder<>& builder, llvm::Value* first, llvm::Value* end,
                       llvm::Value* step);

/// Asks for the short loops that index a private array to be unrolled, whatever their size: only
/// then can the array live in registers.
void unroll_for_private_arrays(llvm::Function& entry);

}  // namespace crosswarp::ptx
