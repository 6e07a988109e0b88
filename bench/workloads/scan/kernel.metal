#include <metal_stdlib>
using namespace metal;

constant constexpr int READS = 4;

// The running sums of each row. A group walks along its row, and carries the total so far.
kernel void scan(const device float* x, device float* y, constant uint& rows,
                 constant uint& columns, uint row [[threadgroup_position_in_grid]],
                 uint tid [[thread_position_in_threadgroup]], uint size [[threads_per_threadgroup]],
                 uint lane [[thread_index_in_simdgroup]],
                 uint warp [[simdgroup_index_in_threadgroup]],
                 uint warps [[simdgroups_per_threadgroup]]) {
  threadgroup float totals[32];
  if (row >= rows) return;
  x += row * size_t(columns);
  y += row * size_t(columns);

  float carry = 0;
  for (uint start = 0; start < columns; start += size * READS) {
    const uint first = start + tid * READS;
    float mine[READS];
    for (int i = 0; i < READS; i++) mine[i] = first + i < columns ? x[first + i] : 0.0f;
    for (int i = 1; i < READS; i++) mine[i] += mine[i - 1];

    const float before = simd_prefix_exclusive_sum(mine[READS - 1]);
    if (lane == 31) totals[warp] = before + mine[READS - 1];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (warp == 0) totals[lane] = simd_prefix_inclusive_sum(lane < warps ? totals[lane] : 0.0f);
    threadgroup_barrier(mem_flags::mem_threadgroup);

    const float offset = carry + before + (warp > 0 ? totals[warp - 1] : 0.0f);
    for (int i = 0; i < READS; i++) {
      if (first + i < columns) y[first + i] = offset + mine[i];
    }
    carry += totals[warps - 1];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
}
