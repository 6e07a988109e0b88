// Indices, strides and threads, for all the scatter and gather kernels. Their source begins with:
//   Index, Element, Value    the types of refs, y and x
//   Sum                      the type that updates are made in
//   Position                 uint or ulong: it holds any index, and any bin
//   WIDTH                    a narrow row's elements, else 0
//   Y_ROW, X_COLUMN, ...     a step, or ANY_STEP if only the job knows it
#pragma once

#include <metal_stdlib>

#include "scatter_job.h"

using namespace metal;

#define ANY_STEP -1

// Any number of threads may set a flag at once.
inline void set_flag(device uint* flag) {
  atomic_store_explicit((device atomic_uint*)flag, 1, memory_order_relaxed);
}

inline bool is_set(device uint* flag) {
  return atomic_load_explicit((device atomic_uint*)flag, memory_order_relaxed) != 0;
}

template <int Row, int Column>
long place_in(constant Steps& steps, ulong row, uint column) {
  return steps.origin + long(row) * (Row == ANY_STEP ? steps.row : Row) +
         long(column) * (Column == ANY_STEP ? steps.column : Column);
}

inline long in_y(constant Job& job, ulong row, uint column) {
  return place_in<Y_ROW, Y_COLUMN>(job.y, row, column);
}

inline long in_x(constant Job& job, ulong row, uint column) {
  return place_in<X_ROW, X_COLUMN>(job.x, row, column);
}

inline long in_refs(constant Job& job, uint i) { return place_in<REFS_ROW, 0>(job.refs, i, 0); }

inline uint width_of(constant Job& job) { return WIDTH != 0 ? WIDTH : job.width; }

/// The row of the whole of y that index `i` names. An index out of range gives `job.bins` or more.
inline Position position_at(device const Index* refs, constant Job& job, uint i) {
  const Index index = refs[in_refs(job, i)];
  return Position(index) + (index < 0 ? Position(job.bins) : 0);
}

/// The same within the window. Any other row gives `job.window` or more.
inline uint bin_at(device const Index* refs, constant Job& job, uint i) {
  const Position bin = position_at(refs, job, i) - Position(job.first_bin);
  return sizeof(Position) == 4 || uint(ulong(bin) >> 32) == 0 ? uint(bin) : ~0u;
}

/// Only a CPU is asked: it looks too few instructions ahead to overlap its cache misses well.
inline void prefetch(device const void* address) {
#if ON_CPU
  __builtin_prefetch((const void*)address);
#endif
}

/// For a kernel that reads `count` elements at a time, and is at `first`.
template <uint count = warp_lanes, uint ahead = 16 * warp_lanes, class T>
void prefetch_stream(device const T* first) {
  for (uint line = 0; line < count * sizeof(T); line += 64) {
    prefetch((device const char*)(first + ahead) + line);
  }
}

/// A thread takes the whole of a narrow row, or one element of a wide one.
struct Cells {
  enum : uint { count = WIDTH != 0 ? WIDTH : 1 };

  uint row;
  uint column;

  Cells(uint2 group, uint2 local)
      : row(WIDTH != 0 ? group.x * group_threads + local.x
                       : group.y * (group_threads / warp_lanes) + local.y),
        column(WIDTH != 0 ? 0 : group.x * warp_lanes + local.x) {}

  bool exist(constant Job& job) const { return row < job.count && column < width_of(job); }
};

#define THREAD_POSITION \
  uint2 group [[threadgroup_position_in_grid]], uint2 local [[thread_position_in_threadgroup]]

// Half and bfloat have no conversion to each other.
template <class To, class From>
To converted(From value) {
  return To(conditional_t < is_floating_point_v<From> && sizeof(From) == 2, float, From > (value));
}
