#include <metal_stdlib>
using namespace metal;

// Each row of `out` is one way for lanes to part and meet.
kernel void members(device uint* out, device const uint* keys, uint i [[thread_position_in_grid]],
                    uint n [[threads_per_grid]]) {
  const uint key = keys[i];
  const auto lanes = [] { return uint(ulong(simd_active_threads_mask())); };
  if (key % 2 == 0 || keys[i] / 2 % 3 == 0) out[i] = lanes();
  for (uint round = 0; round < key % 5; ++round) {
    if (key % 7 == round) continue;
    out[n + i] += lanes();
  }
  switch (key % 4) {
    case 0:
    case 3: out[2 * n + i] = lanes(); break;
    case 1:
      if (key > 40) return;
  }
  threadgroup_barrier(mem_flags::mem_none);
  out[3 * n + i] = lanes();
  out[4 * n + i] = simd_sum(key);
  out[5 * n + i] = simd_prefix_exclusive_sum(key);
}

// Threads return inside a branch that holds a barrier, and the rest vote after it.
kernel void leave_before_barrier(device uint* out, constant uint& limit,
                                 uint i [[thread_position_in_grid]]) {
  if (limit != 0) {
    if (i % 32 >= limit) return;
    threadgroup_barrier(mem_flags::mem_none);
    out[i] = 100;
  }
  out[i] += simd_sum(1u);
}

// No barrier of any kind: a prefix sum in place, then a broadcast from the last lane.
kernel void in_step(device uint* out, constant uint& width, uint i [[thread_position_in_grid]],
                    uint lane [[thread_index_in_simdgroup]],
                    uint warp [[simdgroup_index_in_threadgroup]]) {
  threadgroup uint sums[64];
  threadgroup uint totals[2];
  sums[i] = lane;
  for (uint distance = 1; distance < width; distance *= 2) {
    if (lane >= distance) sums[i] += sums[i - distance];
  }
  totals[warp] = 0;
  if (lane == 31) totals[warp] = sums[i];
  if (lane % 2 == 0) out[i] = 1000 * totals[warp] + sums[i + 1];
}

kernel void large_tiles(device uint* out, threadgroup uchar* first, threadgroup uint4* second,
                        uint i [[thread_position_in_grid]]) {
  threadgroup uint large[13000];
  large[12999 - i] = i;
  first[i] = 2 * i;
  second[i] = 3 * i;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  const uint other = 4 - i;
  out[i] = large[12999 - other] + first[other] + second[other].w;
}

kernel void count(device atomic_uint* counts, device atomic_float* sums, device const uint* keys,
                  uint i [[thread_position_in_grid]]) {
  for (uint round = 0; round <= i % 2; ++round) {
    atomic_fetch_add_explicit(&counts[keys[i]], 1, memory_order_relaxed);
  }
  if (i % 3 != 0) atomic_fetch_sub_explicit(&sums[keys[i]], float(i % 8), memory_order_relaxed);
}

kernel void scale(device const float4* x, device float4* y, constant float& factor,
                  uint i [[thread_position_in_grid]]) {
  y[i] = x[i] * factor;
}

kernel void row_sums(device const float* x, device int* sums, constant uint& rows,
                     uint i [[thread_position_in_grid]]) {
  if (i / 32 >= rows) return;
  sums[i] = int(simd_sum(x[i]));
}

kernel void tree(device float* x, uint i [[thread_position_in_threadgroup]],
                 uint size [[threads_per_threadgroup]]) {
  threadgroup float partial[1024];
  partial[i] = x[i];
  for (uint stride = size / 2; stride > 0; stride /= 2) {
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i < stride) partial[i] += partial[i + stride];
  }
  threadgroup_barrier(mem_flags::mem_threadgroup);
  x[i] = partial[0];
}
