#pragma once

#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

// Widens a group of loads or stores, in the cheapest way that its addresses allow: as scalars,
// as vector moves, as vector moves after a test of their likely shape, or lane by lane.
// Inactive lanes never touch device memory.
void widen_accesses(Lanes& lanes, const AccessGroup& group);

}  // namespace crosswarp::cpu
