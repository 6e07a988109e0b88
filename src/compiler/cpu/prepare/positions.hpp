#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

// Replaces `kernel` by a function that also takes a `Context`, and computes every position from
// that and the lane. Threads that a smaller group lacks return at once.
llvm::Function& bind_positions(llvm::Function& kernel, const Variant& variant, unsigned width);

/// Reads one axis of the member of `Sizes` at `offset`.
llvm::Value* load_size(llvm::IRBuilderBase& builder, llvm::Value* sizes, std::size_t offset,
                       unsigned axis);

/// The most warps of `width` lanes that a group of this variant has.
unsigned max_warps(const Variant& variant, unsigned width);

/// Whether only a warp's first lane runs. Its positions are uniform, so that its code is scalar.
bool has_one_lane(const Variant& variant, unsigned width);

}  // namespace crosswarp::cpu
