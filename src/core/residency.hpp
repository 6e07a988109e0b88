#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/limits.hpp"

namespace crosswarp {

/// How many groups of one kernel a device runs at once. Kernels read it too, as 32-bit words:
/// kernel_lib/occupancy.h must agree with this layout.
struct Residency {
  std::uint32_t units = 1;  ///< Multiprocessors, or worker threads.
  std::uint32_t threads_per_unit = 0;
  std::uint32_t max_group_size = 0;
  std::uint32_t largest_good_group = 0;  ///< The search for the best size starts here.
  std::uint32_t shared_bytes_per_unit = 0;
  std::uint32_t fixed_shared_bytes = 0;  ///< What a group takes before the launch adds its own.
  std::uint32_t free_shared_bytes = 0;   ///< The most that a launch may add.
  std::uint32_t shared_granule = 1;
  /// Groups in a unit, by their warps less one, if group memory sets no limit.
  std::array<std::uint32_t, crosswarp::max_group_size / warp_size> groups_by_warps{};

  std::uint32_t groups_per_unit(std::uint32_t group_size, std::uint64_t shared_bytes) const {
    if (group_size == 0 || group_size > max_group_size || shared_bytes > free_shared_bytes)
      return 0;
    const std::uint32_t groups = groups_by_warps[(group_size - 1) / warp_size];
    const std::uint64_t granules =
        (fixed_shared_bytes + shared_bytes + shared_granule - 1) / shared_granule;
    if (granules == 0) return groups;
    return std::min<std::uint64_t>(groups, shared_bytes_per_unit / (granules * shared_granule));
  }
};

}  // namespace crosswarp
