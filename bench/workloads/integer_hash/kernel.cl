inline uint absorb(uint hash, uint word) {
  hash ^= rotate(word * 0xcc9e2d51u, 15u) * 0x1b873593u;
  return rotate(hash, 13u) * 5 + 0xe6546b64u;
}

kernel void integer_hash(global const ulong* keys, global uint* buckets, uint n, uint seed,
                         uint bucket_count) {
  const size_t i = get_global_id(0);
  if (i >= n) return;
  const ulong key = keys[i];
  uint hash = absorb(absorb(seed, (uint)key), (uint)(key >> 32)) ^ 8;
  hash = (hash ^ hash >> 16) * 0x85ebca6bu;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
  buckets[i] = (hash ^ hash >> 16) % bucket_count;
}
