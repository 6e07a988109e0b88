// For a CPU whose cache cannot hold y: sorts indices by bucket, a stretch of y that it can hold.
#pragma once

#include "ops/scatter/call.hpp"

namespace crosswarp::ops::scatter {

struct SortedIndices {
  Indices keys;         ///< The bins, bucket after bucket, and otherwise in their old order.
  Array places;         ///< Where each index went.
  Array starts;         ///< Of each bucket in `keys`, and of the one after the last.
  std::uint32_t shift;  ///< Turns a bin into its bucket.
  std::int64_t buckets;
};

/// None unless the indices, which are in range, would miss the cache so often that it pays. The
/// result depends on them alone.
std::optional<SortedIndices> sort_if_scattered(const Site& site, const Indices& refs);

}  // namespace crosswarp::ops::scatter
