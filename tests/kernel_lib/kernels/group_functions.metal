#include <metal_stdlib>
using namespace metal;

// Values travel as longs. Each array has a row of `threads` for each component.
template <class T, int N>
struct Rows {
  using Value = conditional_t<N == 1, T, vec<T, N>>;
  device long* next;
  uint threads;

  Value load(device const long* from) const {
    if constexpr (N == 1) {
      return T(*from);
    } else {
      Value value;
      for (int c = 0; c < N; ++c) value[c] = T(from[c * threads]);
      return value;
    }
  }
  template <class U>
  void put(U value) {
    for (int c = 0; c < N; ++c, next += threads) {
      if constexpr (is_vector_v<U>) {
        *next = long(value[c]);
      } else {
        *next = long(value);
      }
    }
  }
};

// In the order of `models` in group_functions_test.cpp.
#define PUT_ALL(group, width)                                                   \
  rows.put(group##_broadcast(data, delta % width));                             \
  rows.put(group##_broadcast_first(data));                                      \
  rows.put(group##_shuffle(data, sources[i] % width));                          \
  rows.put(group##_shuffle_xor(data, delta % width));                           \
  rows.put(group##_shuffle_down(data, delta));                                  \
  rows.put(group##_shuffle_up(data, delta));                                    \
  rows.put(group##_shuffle_rotate_down(data, delta));                           \
  rows.put(group##_shuffle_rotate_up(data, delta));                             \
  rows.put(group##_shuffle_and_fill_down(data, factor, delta % width));         \
  rows.put(group##_shuffle_and_fill_up(data, factor, delta % width));           \
  rows.put(group##_shuffle_and_fill_down(data, factor, delta % (width / 2), width / 2)); \
  rows.put(group##_shuffle_and_fill_up(data, factor, delta % (width / 2), width / 2));   \
  rows.put(group##_sum(data));                                                  \
  rows.put(group##_prefix_inclusive_sum(data));                                 \
  rows.put(group##_prefix_exclusive_sum(data));                                 \
  rows.put(group##_product(factor));                                            \
  rows.put(group##_prefix_inclusive_product(factor));                           \
  rows.put(group##_prefix_exclusive_product(factor));                           \
  rows.put(group##_min(data));                                                  \
  rows.put(group##_max(data));                                                  \
  rows.put(group##_vote::vote_t(group##_ballot(vote)));                         \
  rows.put(group##_vote::vote_t(group##_active_threads_mask()));                \
  rows.put(group##_ballot(vote).all());                                         \
  rows.put(group##_ballot(vote).any());                                         \
  rows.put(group##_all(vote));                                                  \
  rows.put(group##_any(vote));                                                  \
  rows.put(group##_is_first());                                                 \
  if constexpr (is_integral_v<T>) {                                             \
    rows.put(group##_and(data));                                                \
    rows.put(group##_or(data));                                                 \
    rows.put(group##_xor(data));                                                \
  }

// A Delta of -1 is read from `deltas`, which has one for each threadgroup.
template <class T, int N, int Delta>
kernel void all_functions(device const long* values, device const long* factors,
                          device const int* active, device const int* votes,
                          device const int* sources, device const int* deltas, device long* results,
                          uint i [[thread_position_in_grid]], uint threads [[threads_per_grid]],
                          uint group [[threadgroup_position_in_grid]]) {
  Rows<T, N> rows{results + i, threads};
  const auto data = rows.load(values + i), factor = rows.load(factors + i);
  const ushort delta = Delta < 0 ? deltas[group] : Delta;
  const bool vote = votes[i];
  if (active[i]) {
    PUT_ALL(simd, 32)
    PUT_ALL(quad, 4)
  }
}

kernel void extremes(device const float* values, device float4* results,
                     uint i [[thread_position_in_grid]]) {
  const float value = values[i];
  results[i] = float4(simd_min(value), simd_max(value), quad_min(value), quad_max(value));
}
