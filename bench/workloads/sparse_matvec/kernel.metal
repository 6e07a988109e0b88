#include <metal_stdlib>
using namespace metal;

// Compressed rows, with a thread for each.
kernel void sparse_matvec(const device int* starts, const device int* columns,
                          const device float* values, const device float* x, device float* y,
                          constant uint& rows, uint row [[thread_position_in_grid]]) {
  if (row >= rows) return;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
