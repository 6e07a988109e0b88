// Scatter on a GPU. Lanes that name one bin combine their values before one of them updates it.
// With GROUP_TABLE, that is in a copy of y in group memory, which the group adds to y at its end.
#include "scatter_combine.h"

#if SUM_BYTES == 8
typedef ulong Bits;
#else
typedef uint Bits;
#endif

// Metal's only atomic for floats is the sum in device memory.
#define IS_NATIVE_IN_GROUP (!SUM_IS_FLOAT)
#define IS_NATIVE_ON_DEVICE (!SUM_IS_FLOAT || OPERATION == ADD)

enum : uint { min_hot_lanes = 4 };

template <class Pointer>
void update_natively(Pointer cell, Sum value) {
#if OPERATION == ADD
  atomic_fetch_add_explicit(cell, value, memory_order_relaxed);
#elif OPERATION == MIN
  atomic_fetch_min_explicit(cell, value, memory_order_relaxed);
#else
  atomic_fetch_max_explicit(cell, value, memory_order_relaxed);
#endif
}

template <class Pointer>
void update_by_exchange(Pointer cell, Sum value) {
  Bits old = atomic_load_explicit(cell, memory_order_relaxed);
  for (bool is_done = false; !is_done;) {
    const Bits next = as_type<Bits>(combine(as_type<Sum>(old), value));
    is_done = next == old || atomic_compare_exchange_weak_explicit(
                                 cell, &old, next, memory_order_relaxed, memory_order_relaxed);
  }
}

inline void update(device Sum* cell, Sum value) {
#if IS_NATIVE_ON_DEVICE
  update_natively((device atomic<Sum>*)cell, value);
#else
  update_by_exchange((device atomic<Bits>*)cell, value);
#endif
}

inline void update(threadgroup Sum* cell, Sum value) {
#if IS_NATIVE_IN_GROUP
  update_natively((threadgroup atomic<Sum>*)cell, value);
#else
  update_by_exchange((threadgroup atomic<Bits>*)cell, value);
#endif
}

// These return whether this lane has yet to make an update.

/// The last lane of each run of equal bins gets the run's values.
inline bool combine_runs(thread Sum& value, uint lane, uint continuing) {
  const uint run_start = 31 - clz(~continuing & ~0u >> (31 - lane));
  for (uint step = 1; step < warp_lanes; step *= 2) {
    const Sum before = from_lane(value, lane - min(step, lane));
    if (lane >= run_start + step) value = combine(before, value);
  }
  return (continuing >> 1 >> lane & 1) == 0;
}

inline bool combine_equal_bins(uint bin, thread Sum& value, uint lane) {
  const uint previous = simd_shuffle_up(bin, 1);
  const uint continuing = lanes_where(lane != 0 && bin == previous);
  if (continuing == 0) return true;
  bool is_left = combine_runs(value, lane, continuing);
  // Neighbours most often agree on the hottest bin, which may have other runs too.
  const uint hot = simd_shuffle(bin, ushort(ctz(continuing)));
  const bool is_hot = is_left && bin == hot;
  const uint hot_lanes = lanes_where(is_hot);
  if (popcount(hot_lanes) >= min_hot_lanes) {
    const Sum total = combine_lanes(is_hot ? value : IDENTITY, lane);
    if (is_hot) value = total, is_left = lane == ctz(hot_lanes);
  }
  return is_left;
}

kernel void run(device Sum* y, device const Index* refs, device const Value* x, constant Job& job,
                uint group [[threadgroup_position_in_grid]], uint groups [[threadgroups_per_grid]],
                uint local [[thread_position_in_threadgroup]]) {
  const uint width = width_of(job);
#if GROUP_TABLE
  threadgroup Sum table[group_table_bytes / SUM_BYTES];
  const uint cells = job.window * width;
  for (uint cell = local; cell < cells; cell += group_threads) table[cell] = IDENTITY;
  threadgroup_barrier(mem_flags::mem_threadgroup);
#define CELL(bin, column) &table[(bin) * width + (column)]
#else
#define CELL(bin, column) &y[in_y(job, bin, column)]
#endif

  const uint lane = local % warp_lanes;
#if WIDTH != 0
  // A thread for each index. Whole warps go round the loop.
  for (uint start = group * group_threads; start < job.count; start += groups * group_threads) {
    const uint i = min(start + local, job.count - 1);
    const uint bin = start + local < job.count ? bin_at(refs, job, i) : ~0u;
    for (uint column = 0; column < WIDTH; ++column) {
      Sum value = value_at(x, job, i, column);
      const bool is_left = combine_equal_bins(bin, value, lane);
      if (is_left && bin < job.window) update(CELL(bin, column), value);
    }
  }
#else
  // A warp for each index.
  const uint warps = group_threads / warp_lanes;
  for (uint i = group * warps + local / warp_lanes; i < job.count; i += groups * warps) {
    const uint bin = bin_at(refs, job, i);
    for (uint column = lane; bin < job.window && column < width; column += warp_lanes) {
      update(CELL(bin, column), value_at(x, job, i, column));
    }
  }
#endif

#if GROUP_TABLE
  threadgroup_barrier(mem_flags::mem_threadgroup);
  for (uint cell = local; cell < cells; cell += group_threads) {
    if (as_type<Bits>(table[cell]) == as_type<Bits>(IDENTITY)) continue;
    update(&y[in_y(job, cell / width, cell % width)], table[cell]);
  }
#endif
}
