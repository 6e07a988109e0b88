// As races.cu.
#include <metal_stdlib>
using namespace metal;

#define KERNEL(name)                                                                  \
  template <bool B>                                                                   \
  kernel void name(device int* x, device int* y, uint i [[thread_position_in_grid]], \
                   uint t [[thread_index_in_threadgroup]])
#define BARRIER threadgroup_barrier(mem_flags::mem_threadgroup)

KERNEL(partial_sums_overwritten) {
  threadgroup int parts[2];
  if (t % 32 == 0) parts[t / 32] = x[i];
  BARRIER;
  const int total = simd_sum(parts[t % 2]);  // finds: race
  if (!B) BARRIER;
  if (t % 32 == 0) parts[t / 32] = total;  // finds: race
  BARRIER;
  y[i] = parts[0];
}
KERNEL(within_a_simd_group) {
  threadgroup int s[64];
  s[t] = x[i];  // finds: race
  if (!B) simdgroup_barrier(mem_flags::mem_threadgroup);
  y[i] = s[t ^ 3];  // finds: race
}
KERNEL(atomic_and_plain) {
  device atomic_int* total = (device atomic_int*)y;
  atomic_fetch_add_explicit(total, 1, memory_order_relaxed);  // finds: race
  if (B) x[i] = y[0];                                         // finds: race
  if (!B) x[i] = atomic_load_explicit(total, memory_order_relaxed);
}
KERNEL(last_group) {
  if (t == 0) x[i / 64] = 5;  // finds: race
  if (!B) threadgroup_barrier(mem_flags::mem_device);
  if (t != 0) return;
  if (atomic_fetch_add_explicit((device atomic_int*)y, 1, memory_order_relaxed) == 1) {
    y[1] = x[0] + x[1];  // finds: race
  }
}
KERNEL(every_lane_stores_the_sum) {
  const int total = simd_sum(x[i]);
  if (B || t % 32 == 0) y[i / 32] = total;  // finds: same_value_race
}
KERNEL(halves) {
  ((device half*)y)[B ? i / 2 : i] = half(i);  // finds: race
}
KERNEL(unpacked_vector) {
  int4 v;
  if constexpr (B) v = *(device int4*)(x + 2);  // finds: misaligned
  if constexpr (!B) v = *(device packed_int4*)(x + 2);
  y[i] = v.x + v.w;
}
KERNEL(unused_partials) {
  threadgroup int parts[32];
  if (t % 32 == 0) parts[t / 32] = x[i];
  BARRIER;
  y[i] = simd_sum(B || t % 32 < 2 ? parts[t % 32] : 0);  // finds: uninitialised_read
}
KERNEL(shuffle_after_return) {
  if (t >= 40) return;
  const int next = simd_shuffle_down(x[i], 1);  // finds: inactive_lane
  if (B || t < 39) y[i] = next;
}
KERNEL(barrier_under_a_bound) {
  if (i < 100 || !B) BARRIER;  // finds: divergent_barrier
  y[i] = 1;
}
