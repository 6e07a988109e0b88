// The softmax of each row of x. Launch a group, of any size, for each row.
#include <metal_stdlib>
using namespace metal;

kernel void softmax(const device float* x, device float* y, constant uint& columns,
                    uint row [[threadgroup_position_in_grid]],
                    uint first [[thread_position_in_threadgroup]],
                    uint threads [[threads_per_threadgroup]],
                    uint lane [[thread_index_in_simdgroup]],
                    uint warp [[simdgroup_index_in_threadgroup]],
                    uint warps [[simdgroups_per_threadgroup]]) {
  // A group has at most 1,024 threads, so at most 32 warps.
  threadgroup float warp_max[32];
  threadgroup float warp_sum[32];
  x += ulong(row) * columns;
  y += ulong(row) * columns;

  // Each warp reduces in registers, then the warps meet in group memory.
  float largest = -INFINITY;
  for (uint i = first; i < columns; i += threads) largest = max(largest, x[i]);
  largest = simd_max(largest);
  if (lane == 0) warp_max[warp] = largest;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint w = 0; w < warps; ++w) largest = max(largest, warp_max[w]);

  float sum = 0;
  for (uint i = first; i < columns; i += threads) {
    float power = exp(x[i] - largest);
    y[i] = power;
    sum += power;
  }
  sum = simd_sum(sum);
  if (lane == 0) warp_sum[warp] = sum;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  float total = 0;
  for (uint w = 0; w < warps; ++w) total += warp_sum[w];

  for (uint i = first; i < columns; i += threads) y[i] /= total;
}
