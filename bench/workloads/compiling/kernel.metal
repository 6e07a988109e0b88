#include <metal_stdlib>
using namespace metal;

// A stage has a loop, a divergent branch, a gather, a SIMD function and two barriers.
#define STAGE(n)                                                                              \
  for (uint tap = 0; tap < taps; tap++) value = value * (2 * n + 3) + x[(n + tap) * 256 + i]; \
  if (value & 4) value ^= x[n * 256 + value % 256];                                           \
  value += simd_sum(value) >> 3;                                                              \
  passed[i] = value;                                                                          \
  threadgroup_barrier(mem_flags::mem_threadgroup);                                            \
  value ^= passed[(i + n + 1) % 256];                                                         \
  threadgroup_barrier(mem_flags::mem_threadgroup);

// The benchmark defines STAGES, and a START that no cache has seen.
kernel void staged(const device uint* x, device uint* y, constant uint& taps,
                   uint i [[thread_position_in_threadgroup]]) {
  threadgroup uint passed[256];
  uint value = START;
  STAGES
  y[i] = value;
}
