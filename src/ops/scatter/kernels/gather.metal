#include "scatter_layout.h"

// x[i] = y[refs[i]]. Sets `is_bad` if an index is out of range.
kernel void run(device const Element* y, device const Index* refs, device Element* x,
                device uint* is_bad, constant Job& job, THREAD_POSITION) {
  const Cells cells(group, local);
  if (!cells.exist(job)) return;
#if PREFETCHES
  const uint ahead = min(cells.row + 2 * warp_lanes, job.count - 1);
  prefetch(y + in_y(job, position_at(refs, job, ahead), 0));
#endif
  const Position position = position_at(refs, job, cells.row);
  if (position >= Position(job.bins)) {
    set_flag(is_bad);
    return;
  }
  for (uint k = 0; k < Cells::count; ++k) {
    x[in_x(job, cells.row, cells.column + k)] = y[in_y(job, position, cells.column + k)];
  }
}
