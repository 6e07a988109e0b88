#include "scatter_layout.h"

// Copies rows of x to the same rows of y: all of them, or those that the indices name.
kernel void run(device Element* y, device const Index* refs, device const Value* x,
                constant Job& job, THREAD_POSITION) {
  const Cells cells(group, local);
  if (!cells.exist(job)) return;
  const uint row = BY_INDEX ? bin_at(refs, job, cells.row) : cells.row;
  if (row >= job.window) return;
  for (uint k = 0; k < Cells::count; ++k) {
#line 1 "converted_row"
    y[in_y(job, row, cells.column + k)] = converted<Element>(x[in_x(job, row, cells.column + k)]);
  }
}
