#include "scatter_combine.h"

// Puts values in the order into which a plan has sorted their indices.
kernel void run(device Sum* values, device const uint* places, device const Value* x,
                constant Job& job, THREAD_POSITION) {
  const Cells cells(group, local);
  if (cells.exist(job)) values[places[cells.row]] = value_at(x, job, cells.row, 0);
}
