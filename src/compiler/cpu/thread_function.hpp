#pragma once

#include <llvm/IR/Function.h>

namespace crosswarp::cpu {

/// What the driver passes to a warp after the kernel's own parameters.
enum class Context : std::uint8_t {
  sizes,  ///< Points at `Sizes`.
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

/// Group and private memory have this many spare bytes on each side, so that a vector access
/// that an active lane shares with inactive ones needs no mask.
inline constexpr std::uint64_t memory_slack = 256;

}  // namespace crosswarp::cpu
