// x[i] = y[refs[i]] for single elements in a CPU's cache, where vectors would only add work to the
// plain loop. A group is one thread, which takes a part of the indices. Sets `is_bad` if one of
// them is out of range.
#include "scatter_layout.h"

enum : uint { at_once = 16 };

kernel void run(device const Element* y, device const Index* refs, device Element* x,
                device uint* is_bad, constant Job& job, uint part [[threadgroup_position_in_grid]]) {
  const ulong end = min((part + 1) * job.part_size, job.count);
  ulong i = part * job.part_size;
  while (i < end) {
    for (; i + at_once <= end; i += at_once) {
      device const Index* from = refs + in_refs(job, i);
      device Element* to = x + in_x(job, i, 0);
      prefetch(from + 32 * at_once);
      prefetch(to + 32 * at_once);
      uint done = 0;
#pragma unroll
      for (; done < at_once; ++done) {
        const Position index = Position(from[done * (REFS_ROW == ANY_STEP ? job.refs.row : REFS_ROW)]);
        if (index >= Position(job.bins)) break;
        to[done * (X_ROW == ANY_STEP ? job.x.row : X_ROW)] = y[in_y(job, index, 0)];
      }
      if (done < at_once) break;
    }
    // Indices that count from the end, bad ones, and the last few.
    for (const ulong last = min(i + at_once, end); i < last; ++i) {
      const Position position = position_at(refs, job, i);
      if (position >= Position(job.bins)) return set_flag(is_bad);
      x[in_x(job, i, 0)] = y[in_y(job, position, 0)];
    }
  }
}
