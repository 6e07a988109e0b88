#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <optional>

namespace crosswarp::cpu {

/// A value that grows by a constant in each turn of a loop, until something in it wraps.
struct Walk {
  llvm::PHINode* counter = nullptr;
  llvm::SmallVector<llvm::Instruction*, 4> chain{};  ///< From the counter's user to the value.
  std::int64_t step = 0;                             ///< Not zero, and not huge.
};

std::optional<Walk> walk_of(llvm::Value* value, const llvm::Loop& loop);

}  // namespace crosswarp::cpu
