#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

/// Replaces barriers and warp operations with PTX's own. Needs what `Divergence` needs.
void lower_cooperation(llvm::Function& entry, const Variant& variant);

/// Another lane's value, of 32 or 64 bits. It is rubbish if that lane is not one of the members.
llvm::Value* read_lane(llvm::IRBuilder<>& builder, llvm::Value* members, llvm::Value* value,
                       llvm::Value* lane);

}  // namespace crosswarp::ptx
