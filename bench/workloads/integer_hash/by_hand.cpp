#include <algorithm>
#include <bit>
#include <cstdint>

#include "workers/by_hand.hpp"

namespace {

using std::uint32_t;
using std::uint64_t;

uint32_t absorb(uint32_t hash, uint32_t word) {
  hash ^= std::rotl(word * 0xcc9e2d51u, 15) * 0x1b873593u;
  return std::rotl(hash, 13) * 5 + 0xe6546b64u;
}

void integer_hash(const uint32_t* keys, uint32_t* buckets, int n, uint32_t seed,
                  uint32_t bucket_count) {
  // No vector instruction divides integers. This reciprocal's quotient is right, or one too small.
  const uint32_t reciprocal = UINT32_MAX / bucket_count;
#pragma omp parallel for simd firstprivate(keys, buckets, seed, bucket_count, reciprocal)
  for (int i = 0; i < n; ++i) {
    uint32_t hash = absorb(absorb(seed, keys[2 * i]), keys[2 * i + 1]) ^ 8;
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    hash ^= hash >> 16;
    const uint32_t rest =
        hash - static_cast<uint32_t>(uint64_t{hash} * reciprocal >> 32) * bucket_count;
    buckets[i] = std::min(rest, rest - bucket_count);
  }
}

const bench::ByHand entry("integer_hash", integer_hash);

}  // namespace
