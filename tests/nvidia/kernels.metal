#include <metal_stdlib>
using namespace metal;

kernel void add(device const int* a, device int* sum, constant int& more,
                uint i [[thread_position_in_grid]]) {
  sum[i] += a[i] + more;
}

kernel void write_at(device int* x, constant long& index) { x[index] = 1; }

kernel void write_four_at(device int* x, constant long& index) {
  *reinterpret_cast<device int4*>(x + index) = 1;
}

// Reverses through as much group memory as the launch gives it.
kernel void reverse(device int* x, constant uint& count, threadgroup int* held,
                    uint first [[thread_position_in_threadgroup]],
                    uint step [[threads_per_threadgroup]]) {
  for (uint i = first; i < count; i += step) held[i] = x[i];
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint i = first; i < count; i += step) x[i] = held[count - 1 - i];
}

kernel void count(device const uint* bins, device atomic_uint* counts,
                  uint i [[thread_position_in_grid]]) {
  atomic_fetch_add_explicit(&counts[bins[i]], 1, memory_order_relaxed);
}

kernel void too_much(device int* x, uint i [[thread_position_in_threadgroup]]) {
  threadgroup int held[100000];
  held[x[i]] = i;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  x[i] = held[i];
}
