// Occupancy, as a running kernel works it out. The words are those of core/residency.hpp.
#pragma once

#include <intrinsics.h>

enum __cw_residency_word : unsigned {
  __cw_units,
  __cw_threads_per_unit,
  __cw_max_group_size,
  __cw_largest_good_group,
  __cw_shared_bytes_per_unit,
  __cw_fixed_shared_bytes,
  __cw_free_shared_bytes,
  __cw_shared_granule,
  __cw_groups_by_warps,
};

inline unsigned __cw_groups_per_unit(const void* function, unsigned group_size,
                                     unsigned long long shared_bytes) {
  if (group_size - 1 >= __cw_residency(function, __cw_max_group_size) ||
      shared_bytes > __cw_residency(function, __cw_free_shared_bytes)) {
    return 0;
  }
  const unsigned groups = __cw_residency(function, __cw_groups_by_warps + (group_size - 1) / 32);
  const unsigned granule = __cw_residency(function, __cw_shared_granule);
  const unsigned bytes = __cw_residency(function, __cw_fixed_shared_bytes) + unsigned(shared_bytes);
  if (bytes == 0) return groups;
  const unsigned rounded = (bytes + granule - 1) / granule * granule;
  const unsigned by_memory = __cw_residency(function, __cw_shared_bytes_per_unit) / rounded;
  return by_memory < groups ? by_memory : groups;
}

struct __cw_best_size {
  unsigned group_size;  ///< 0 if no group fits.
  unsigned resident_groups;
};

/// The size with the most resident threads, and the largest on a tie. A `limit` of 0 is none.
template <class SharedBytesForSize>
__cw_best_size __cw_find_best_size(const void* function, SharedBytesForSize shared_bytes,
                                   unsigned limit) {
  unsigned size = __cw_residency(function, __cw_largest_good_group);
  if (limit != 0 && limit < size) size = limit;
  __cw_best_size best{0, 0};
  for (; size > 0; size = (size - 1) / 32 * 32) {
    const unsigned groups = __cw_groups_per_unit(function, size, shared_bytes(size));
    if (groups * size > best.resident_groups * best.group_size) best = {size, groups};
  }
  best.resident_groups *= __cw_residency(function, __cw_units);
  return best;
}
