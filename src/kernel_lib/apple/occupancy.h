// Occupancy, as a running kernel works it out. The words are those of core/residency.hpp.
#pragma once

#include <apple/outbox.h>

namespace crosswarp {
namespace apple {

enum class Word : uint {
  units,
  threads_per_unit,
  max_group_size,
  largest_good_group,
  shared_bytes_per_unit,
  fixed_shared_bytes,
  free_shared_bytes,
  shared_granule,
  groups_by_warps,
};

inline uint residency(uint member, Word word, uint index = 0) {
  return outbox()->residency[member * residency_words + uint(word) + index];
}

inline uint groups_per_unit(uint member, uint group_size, ulong shared_bytes) {
  if (group_size - 1 >= residency(member, Word::max_group_size) ||
      shared_bytes > residency(member, Word::free_shared_bytes)) {
    return 0;
  }
  const uint groups = residency(member, Word::groups_by_warps, (group_size - 1) / 32);
  const uint granule = residency(member, Word::shared_granule);
  const uint bytes = residency(member, Word::fixed_shared_bytes) + uint(shared_bytes);
  if (bytes == 0) return groups;
  const uint rounded = (bytes + granule - 1) / granule * granule;
  return metal::min(groups, residency(member, Word::shared_bytes_per_unit) / rounded);
}

/// The size with the most resident threads, and the largest on a tie.
inline uint best_size(uint member, ulong shared_bytes) {
  uint best = 0;
  uint most = 0;
  for (uint size = residency(member, Word::largest_good_group); size > 0;
       size = (size - 1) / 32 * 32) {
    const uint threads = size * groups_per_unit(member, size, shared_bytes);
    if (threads > most) best = size;
    most = metal::max(most, threads);
  }
  return best;
}

}  // namespace apple
}  // namespace crosswarp
