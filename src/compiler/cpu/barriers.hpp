#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

/// A warp's state is 0 once it has returned. Otherwise it has one of these bits, and a number.
inline constexpr std::uint32_t at_barrier = 1;
inline constexpr std::uint32_t at_yield = 2;

struct StateMachine {
  llvm::Function* warp = nullptr;  ///< Returns its next state.
  std::uint32_t start_state = 0;   ///< 0 if the warp never stops, and needs no state or frame.
  std::uint64_t frame_bytes = 0;
  bool runs_all_warps = false;  ///< One call runs a whole group, with its warps' frames in a row.
};

// Splits a widened kernel at its barriers and yields, so that one worker can run a group warp by
// warp. A value that lives across one is recomputed if that is cheap, else kept in the frame.
StateMachine split_at_barriers(llvm::Function& warp);

}  // namespace crosswarp::cpu
