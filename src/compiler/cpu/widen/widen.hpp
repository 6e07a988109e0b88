#pragma once

#include "compiler/cpu/prepare/positions.hpp"
#include "compiler/cpu/target.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

struct Widened {
  llvm::Function* warp = nullptr;
  std::vector<FaultSite> fault_sites;
  std::vector<std::string> loop_locations;
};

// Replaces a thread's function by a warp's, which runs `width` lanes as vectors.
// Uniform branches stay branches. Divergent ones run each side that has a lane, under a mask.
// Barriers and yields remain as calls. Needs lowered operations, split addresses and LCSSA form.
Widened widen(llvm::Function& thread, unsigned width, const VectorUnit& unit,
              const Variant& variant, LaneOrder order);

}  // namespace crosswarp::cpu
