#include <metal_stdlib>
using namespace metal;

inline uint absorb(uint hash, uint word) {
  hash ^= rotate(word * 0xcc9e2d51u, 15u) * 0x1b873593u;
  return rotate(hash, 13u) * 5 + 0xe6546b64u;
}

// The bucket of each 8-byte key, by 32-bit MurmurHash3.
kernel void integer_hash(const device ulong* keys, device uint* buckets, constant uint& n,
                         constant uint& seed, constant uint& bucket_count,
                         uint i [[thread_position_in_grid]]) {
  if (i >= n) return;
  const ulong key = keys[i];
  uint hash = absorb(absorb(seed, uint(key)), uint(key >> 32)) ^ 8;
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  buckets[i] = (hash ^ hash >> 16) % bucket_count;
}
