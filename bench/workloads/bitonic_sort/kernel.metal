#include <metal_stdlib>
using namespace metal;

constant constexpr uint LENGTH = 1024;

// A group sorts a row, with a thread for each element.
kernel void bitonic_sort(const device float* x, device float* y, constant uint& rows,
                         uint row [[threadgroup_position_in_grid]],
                         uint i [[thread_position_in_threadgroup]]) {
  threadgroup float keys[LENGTH];
  if (row >= rows) return;
  keys[i] = x[row * LENGTH + i];
  threadgroup_barrier(mem_flags::mem_threadgroup);

  for (uint run = 2; run <= LENGTH; run *= 2) {
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      const uint partner = i ^ distance;
      if (partner > i) {
        const float low = keys[i];
        const float high = keys[partner];
        if ((low > high) == ((i & run) == 0)) {
          keys[i] = high;
          keys[partner] = low;
        }
      }
      threadgroup_barrier(mem_flags::mem_threadgroup);
    }
  }
  y[row * LENGTH + i] = keys[i];
}
