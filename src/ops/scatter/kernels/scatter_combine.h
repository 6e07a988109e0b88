// The operation, which the source names by OPERATION. IDENTITY is the value that changes nothing.
#pragma once

#include "scatter_layout.h"

#define ADD 0
#define MIN 1
#define MAX 2

/// As in NumPy, a NaN wins a minimum or a maximum.
inline Sum combine(Sum a, Sum b) {
  if (OPERATION == ADD) return a + b;
  const Sum better = (OPERATION == MIN ? a < b : a > b) ? a : b;
  return a != a ? a : better;
}

/// Integers wrap to y's type first, since `Sum` may be wider than it.
inline Sum value_at(device const Value* x, constant Job& job, uint i, uint column) {
  const Value value = x[in_x(job, i, column)];
  return is_integral_v<Element> ? converted<Sum>(converted<Element>(value)) : converted<Sum>(value);
}

inline uint lanes_where(bool vote) { return uint(simd_vote::vote_t(simd_ballot(vote))); }

#if SUM_BYTES == 8
inline Sum from_lane(Sum value, uint lane) {
  return as_type<Sum>(simd_shuffle(as_type<uint2>(value), ushort(lane)));
}
#else
inline Sum from_lane(Sum value, uint lane) { return simd_shuffle(value, ushort(lane)); }
#endif

/// Needs a whole warp.
inline Sum combine_lanes(Sum value, uint lane) {
#if OPERATION == ADD && SUM_BYTES < 8
  return simd_sum(value);
#else
  for (uint step = warp_lanes / 2; step > 0; step /= 2) {
    value = combine(value, from_lane(value, lane ^ step));
  }
  return from_lane(value, 0);
#endif
}
