#pragma once

#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/guards.hpp"
#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

// Widens a group of loads or stores, in the cheapest way that its addresses allow: as scalars,
// as vector moves, as vector moves after a test of their likely shape, or lane by lane.
// The guards make any read safe, so a vector load needs no mask.
void widen_accesses(Lanes& lanes, Guards& guards, const AccessGroup& group);

/// A prefetch cannot fault, so it needs no guard.
void widen_prefetch(Lanes& lanes, llvm::Instruction& prefetch);

}  // namespace crosswarp::cpu
