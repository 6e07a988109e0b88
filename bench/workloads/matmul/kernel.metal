#include <metal_stdlib>
using namespace metal;

constant uint TILE = 16;

// n is a multiple of TILE.
kernel void matmul(device const float* a [[buffer(0)]], device const float* b [[buffer(1)]],
                   device float* c [[buffer(2)]], constant uint& n [[buffer(3)]],
                   uint2 position [[thread_position_in_grid]],
                   uint2 tid [[thread_position_in_threadgroup]]) {
  threadgroup float a_tile[TILE][TILE];
  threadgroup float b_tile[TILE][TILE];
  float sum = 0.0f;
  for (uint start = 0; start < n; start += TILE) {
    a_tile[tid.y][tid.x] = a[position.y * n + start + tid.x];
    b_tile[tid.y][tid.x] = b[(start + tid.y) * n + position.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint k = 0; k < TILE; ++k) sum += a_tile[tid.y][k] * b_tile[k][tid.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }
  c[position.y * n + position.x] = sum;
}
