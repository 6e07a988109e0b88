#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

/// Which of a group's threads are neighbours in a warp. Columns need a flat group of a fixed size.
enum class LaneOrder : std::uint8_t { rows, columns };

/// The innermost first. Groups run in that order too.
constexpr std::array<unsigned, 3> axes_in(LaneOrder order) {
  return order == LaneOrder::rows ? std::array{0U, 1U, 2U} : std::array{1U, 0U, 2U};
}

// Replaces `kernel` by a function that also takes a `Context`, and computes every position from
// that and the lane. Threads that a smaller group lacks return at once.
llvm::Function& bind_positions(llvm::Function& kernel, const Variant& variant, unsigned width,
                               LaneOrder order);

/// The index in its group of the thread that has this place among the lanes of the group's warps.
llvm::Value* thread_at(llvm::IRBuilderBase& builder, llvm::Value* place, const Variant& variant,
                       LaneOrder order);

/// Reads one axis of the member of `Sizes` at `offset`.
llvm::Value* load_size(llvm::IRBuilderBase& builder, llvm::Value* sizes, std::size_t offset,
                       unsigned axis);

/// The most warps of `width` lanes that a group of this variant has.
unsigned max_warps(const Variant& variant, unsigned width);

/// Whether only a warp's first lane runs. Its positions are uniform, so that its code is scalar.
bool has_one_lane(const Variant& variant, unsigned width);

}  // namespace crosswarp::cpu
