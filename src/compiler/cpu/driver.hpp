#pragma once

#include "compiler/cpu/barriers.hpp"
#include "compiler/cpu/prepare/positions.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

inline constexpr const char* entry_name = "crosswarp_entry";

struct DriverPlan {
  StateMachine machine;
  Variant variant;
  unsigned width = 0;
  LaneOrder order = LaneOrder::rows;
  bool streams = false;             ///< Some stores keep no order until a fence.
  unsigned batch_groups = 1;        ///< Groups whose warps take turns with each other.
  std::uint64_t group_bytes = 0;    ///< Of one group's arrays.
  std::uint64_t private_bytes = 0;  ///< Of one warp's arrays.
};

struct Driver {
  llvm::Function* entry = nullptr;
  std::uint64_t scratch_bytes = 0;
};

// Replaces the warp's function by an `Entry`, which runs it for each warp of a range of groups.
// Warps that stop are run in rounds: those at a yield until none is left, then those at a barrier.
Driver build_driver(const DriverPlan& plan);

}  // namespace crosswarp::cpu
