#include <metal_stdlib>
using namespace metal;

kernel void softmax(device const float* x [[buffer(0)]], device float* y [[buffer(1)]],
                    constant uint& rows [[buffer(2)]], constant uint& columns [[buffer(3)]],
                    uint row [[threadgroup_position_in_grid]],
                    uint tid [[thread_position_in_threadgroup]],
                    uint size [[threads_per_threadgroup]], uint lane [[thread_index_in_simdgroup]],
                    uint warp [[simdgroup_index_in_threadgroup]],
                    uint warps [[simdgroups_per_threadgroup]]) {
  threadgroup float warp_max[32];
  threadgroup float warp_sum[32];
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  float largest = -INFINITY;
  for (uint i = tid; i < columns; i += size) largest = max(largest, x[i]);
  largest = simd_max(largest);
  if (lane == 0) warp_max[warp] = largest;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  largest = simd_max(lane < warps ? warp_max[lane] : -INFINITY);

  float sum = 0.0f;
  for (uint i = tid; i < columns; i += size) {
    float e = exp(x[i] - largest);
    y[i] = e;
    sum += e;
  }
  sum = simd_sum(sum);
  if (lane == 0) warp_sum[warp] = sum;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  float scale = 1.0f / simd_sum(lane < warps ? warp_sum[lane] : 0.0f);

  for (uint i = tid; i < columns; i += size) y[i] *= scale;
}
