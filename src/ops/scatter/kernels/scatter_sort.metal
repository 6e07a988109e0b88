// A stable counting sort of indices by bucket. A group is one thread, which takes a part of them.
// With COUNTS, it counts those of each bucket in its row of `cursors`. Otherwise it puts them in
// `keys` from those cursors on, and notes where each went.
#include "scatter_layout.h"

kernel void run(device const Index* refs, device uint* cursors,
#if !COUNTS
                device uint* keys, device uint* places,
#endif
                constant Job& job, uint part [[threadgroup_position_in_grid]]) {
  const uint end = min((part + 1) * job.part_size, job.count);
  for (uint i = part * job.part_size; i < end; ++i) {
    const uint bin = bin_at(refs, job, i);
    const uint place = cursors[part * max_buckets + (bin >> job.shift)]++;
#if !COUNTS
    keys[place] = bin;
    places[i] = place;
#endif
  }
}
