#include <metal_stdlib>
using namespace metal;

kernel void tree_sum(device const float* x [[buffer(0)]], device atomic_float* total [[buffer(1)]],
                     constant uint& n [[buffer(2)]], uint i [[thread_position_in_grid]],
                     uint tid [[thread_position_in_threadgroup]],
                     uint size [[threads_per_threadgroup]]) {
  threadgroup float partial[1024];
  partial[tid] = i < n ? x[i] : 0.0f;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint stride = size / 2; stride > 0; stride >>= 1) {
    if (tid < stride) partial[tid] += partial[tid + stride];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  if (tid == 0) atomic_fetch_add_explicit(total, partial[0], memory_order_relaxed);
}
