#pragma once

#include "runtime/check/describer.hpp"

namespace crosswarp {

/// Cuts a warp's access to device memory into `Sweep`s, and gives each to its block. Returns the
/// lanes that no block has taken.
std::uint32_t keep_sweeps(const CheckCall& call, std::uint32_t lanes, std::uint32_t bytes,
                          const ArrayView& array, Access access, Stamp group_start);

}  // namespace crosswarp
