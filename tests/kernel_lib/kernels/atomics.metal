#include <metal_stdlib>
using namespace metal;

constant memory_order relaxed = memory_order_relaxed;

template <class Atomic, class T>
void update(Atomic* cells, T value) {
  atomic_fetch_add_explicit(&cells[0], value, relaxed);
  atomic_fetch_sub_explicit(&cells[1], value, memory_order_seq_cst);
  atomic_fetch_min_explicit(&cells[2], value, relaxed);
  atomic_max_explicit(&cells[3], value, relaxed);
  T seen = atomic_load_explicit(&cells[4], relaxed);
  while (!atomic_compare_exchange_weak_explicit(&cells[4], &seen, seen + value, relaxed, relaxed)) {
  }
  if constexpr (is_integral_v<T>) {
    atomic_fetch_and_explicit(&cells[5], value, relaxed);
    atomic_fetch_or_explicit(&cells[6], value, relaxed);
    atomic_fetch_xor_explicit(&cells[7], value, relaxed);
  }
}

template <class T>
kernel void in_device_memory(device const T* values, volatile device atomic<T>* cells,
                             uint i [[thread_position_in_grid]]) {
  update(cells, values[i]);
}

// Runs as one group.
template <class T>
kernel void in_group_memory(device const T* values, device T* results,
                            uint i [[thread_position_in_grid]]) {
  threadgroup atomic<T> cells[8];
  if (i < 8) atomic_store_explicit(&cells[i], results[i], relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
  update(cells, values[i]);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  if (i < 8) results[i] = atomic_load_explicit(&cells[i], relaxed);
}

kernel void take_tickets(device uint* counters, device uint* added, device uint* exchanged,
                         uint i [[thread_position_in_grid]]) {
  added[i] = atomic_fetch_add_explicit((device atomic_uint*)counters, 1, relaxed);
  exchanged[i] = atomic_exchange_explicit((device atomic_uint*)counters + 1, i + 1, relaxed);
}

kernel void replace(device atomic_float* cells, device float* expected, device int* stored,
                    uint i [[thread_position_in_grid]]) {
  float seen = expected[i];
  stored[i] = atomic_compare_exchange_weak_explicit(&cells[i], &seen, 5, relaxed, relaxed);
  expected[i] = seen;
}

template <class T>
kernel void count(device atomic<T>* bins, uint i [[thread_position_in_grid]]) {
  atomic_fetch_add_explicit(&bins[i % 50], T(1), relaxed);
}

// The last thread to finish adds up what all have written.
kernel void publish(device uint* values, device atomic_uint* finished, device uint* total,
                    uint i [[thread_position_in_grid]], uint threads [[threads_per_grid]]) {
  values[i] = i;
  atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);
  if (atomic_fetch_add_explicit(finished, 1, relaxed) + 1 < threads) return;
  atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);
  uint sum = 0;
  for (uint other = 0; other < threads; ++other) sum += values[other];
  *total = sum;
}
