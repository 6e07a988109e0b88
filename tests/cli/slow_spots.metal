// Each line that `crosswarp info` should name ends in a comment with the kind and the array.
#include <metal_stdlib>
using namespace metal;

kernel void streams(const device float4* x, device float* y, constant uint& n,
                    uint first [[thread_position_in_grid]], uint step [[threads_per_grid]]) {
  for (uint i = first; i < n; i += step) y[i] = dot(x[i], x[0]);
}

kernel void permutes(const device int* from, const device int* to, const device float* x,
                     device float* y, uint i [[thread_position_in_grid]]) {
  const float value = x[from[i]] + x[from[i] * 2];  // gather x
  y[to[i]] = value;                                 // scatter y
}

inline float looked_up(const threadgroup float* table, int index) {
  return table[index & 255];  // gather squares
}

kernel void uses_tables(const device int* x, device float* y, uint i [[thread_position_in_grid]],
                        uint tid [[thread_index_in_threadgroup]]) {
  threadgroup float squares[256];
  squares[tid] = tid * tid;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  y[i] = looked_up(squares, x[i]);
}

kernel void counts_steps(device uint* x, uint i [[thread_position_in_grid]]) {
  uint steps = 0;
  for (uint n = x[i]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;  // divergent_loop
  x[i] = steps;
}

kernel void compacts(const device float* x, device atomic_uint* count, device uint* places,
                     uint i [[thread_position_in_grid]]) {
  if (x[i] > 0) {
    places[i] = atomic_fetch_add_explicit(count, 1, memory_order_relaxed);  // contended_atomic count
  }
}

// Each core gets a total of its own, so nothing is locked.
kernel void totals(const device float* x, device atomic_float* total,
                   uint i [[thread_position_in_grid]]) {
  atomic_fetch_add_explicit(total, x[i], memory_order_relaxed);
}

kernel void walks_columns(const device float* x, device float* y, constant uint& n,
                          uint2 at [[thread_position_in_grid]],
                          uint2 group [[threadgroup_position_in_grid]]) {
  y[at.x + at.y * 4096] = x[at.x * n + at.y] + group.x;  // gather x
}
