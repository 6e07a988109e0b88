#include "scatter_layout.h"

// Sets the first flag if an index is out of range, and the second if they are not sorted. For a
// plan, it keeps what the indices come to.
kernel void run(device const Index* refs, device uint* flags,
#if KEEPS_POSITIONS
                device Element* positions,
#endif
                constant Job& job, THREAD_POSITION) {
  const Cells cells(group, local);
  if (!cells.exist(job)) return;
  const Position position = position_at(refs, job, cells.row);
  if (position >= Position(job.bins)) set_flag(flags);
  if (!is_set(flags + 1) && position > position_at(refs, job, min(cells.row + 1, job.count - 1))) {
    set_flag(flags + 1);
  }
#if KEEPS_POSITIONS
  positions[in_y(job, cells.row, 0)] = Element(position);
#endif
}
