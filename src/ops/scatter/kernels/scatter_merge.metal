#include "scatter_combine.h"

// Updates y with the parts' tables, in their order.
kernel void run(device Element* y, device const Sum* tables, constant Job& job, THREAD_POSITION) {
  const Cells cells(group, local);
  if (!cells.exist(job)) return;
  Sum totals[Cells::count];
  for (uint k = 0; k < Cells::count; ++k) {
    totals[k] = Sum(y[in_y(job, cells.row, cells.column + k)]);
  }
  for (uint part = 0; part < job.parts; ++part) {
    const ulong first = ulong(part) * job.table_size + cells.row * width_of(job) + cells.column;
    for (uint k = 0; k < Cells::count; ++k) totals[k] = combine(totals[k], tables[first + k]);
  }
  for (uint k = 0; k < Cells::count; ++k) {
    y[in_y(job, cells.row, cells.column + k)] = Element(totals[k]);
  }
}
