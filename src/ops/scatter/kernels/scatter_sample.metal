#include "scatter_layout.h"

// Counts the distinct cache lines that a sample of the indices name. One thread runs it, and `seen`
// starts as zeros. A line is 2^job.shift bins.
kernel void run(device const Index* refs, device uint* seen, device uint* distinct,
                constant Job& job, uint local [[thread_index_in_threadgroup]]) {
  if (local != 0) return;
  uint count = 0;
  for (uint stretch = 0; stretch < sampled_stretches; ++stretch) {
    const uint first = job.count / sampled_stretches * stretch;
    for (uint i = first; i < first + sampled_stretch; ++i) {
      const uint line = bin_at(refs, job, i) >> job.shift;
      const uint hash = line * 0x9E3779B1u >> (32 - sample_hash_bits);
      const uint word = seen[hash / 32];
      count += ~word >> hash % 32 & 1;
      seen[hash / 32] = word | 1u << hash % 32;
    }
  }
  *distinct = count;
}
