// What SIMD-groups and quad-groups share: both are runs of `Width` lanes in a warp.
#pragma once

#include <functions/ordering.h>
#include <intrinsics.h>

namespace metal {

// A scalar or vector as lanes exchange it, and one of integers.
template <class T>
using __cw_data = enable_if_t<is_arithmetic_v<T>, __cw_common<T>>;
template <class T>
using __cw_integer_data = enable_if_t<is_integral_v<T>, __cw_common<T>>;

template <class T>
T __cw_scalar_from_lane(T value, uint lane) {
  if constexpr (sizeof(T) == 8) {
    const ulong high = __cw_shuffle(uint(ulong(value) >> 32), lane);
    return T(high << 32 | __cw_shuffle(uint(value), lane));
  } else if constexpr (__is_integral(T)) {
    return T(__cw_shuffle(uint(value), lane));
  } else {
    using Bits = conditional_t<sizeof(T) == 4, uint, ushort>;
    return __builtin_bit_cast(T, Bits(__cw_shuffle(__builtin_bit_cast(Bits, value), lane)));
  }
}

template <class V>
V __cw_from_lane(V value, uint lane) {
  return __cw_map<V, __cw_scalar_from_lane<__cw_scalar<V>>>(value, lane);
}

enum class __cw_span { all, inclusive, exclusive };

// The lanes in this lane's run of `width`, which is a power of two.
inline uint __cw_place(uint width) { return __cw_lane() & (width - 1); }
inline uint __cw_lane_at(uint place, uint width) {
  return (__cw_lane() & ~(width - 1)) | (place & (width - 1));
}
inline uint __cw_votes(bool vote, uint width) {
  return __cw_ballot(vote) >> __cw_lane_at(0, width) & ~0u >> (32 - width);
}

// Each lane is read by exactly one other, so it can pick which of its two values that one needs.
template <class V>
V __cw_fill_down(V data, V filling, uint delta, uint width) {
  const uint place = __cw_place(width);
  return __cw_from_lane(place < delta ? filling : data, __cw_lane_at(place + delta, width));
}
template <class V>
V __cw_fill_up(V data, V filling, uint delta, uint width) {
  const uint place = __cw_place(width);
  return __cw_from_lane(place + delta < width ? data : filling, __cw_lane_at(place - delta, width));
}

// A lane with no neighbour `delta` away keeps its own value.
inline uint __cw_place_down(uint delta, uint width) {
  const uint place = __cw_place(width);
  return place + (place + delta < width ? delta : 0);
}
inline uint __cw_place_up(uint delta, uint width) {
  const uint place = __cw_place(width);
  return place - (place >= delta ? delta : 0);
}

}  // namespace metal

#define __CW_PERMUTATION(name, width, place)                               \
  template <class T>                                                       \
  __cw_data<T> name(T data, ushort n) {                                    \
    return __cw_from_lane<__cw_data<T>>(data, __cw_lane_at(place, width)); \
  }

#define __CW_FILL(name, width, function)                                                 \
  template <class T>                                                                     \
  __cw_data<T> name(T data, __cw_data<T> filling, ushort delta, ushort modulo = width) { \
    return function<__cw_data<T>>(data, filling, delta, modulo);                         \
  }

#define __CW_COMBINATION(name, Data, combine, op, span)                                     \
  template <class T>                                                                        \
  Data<T> name(T data) {                                                                    \
    return __cw_map<Data<T>, combine<__cw_scalar<T>, __cw_op_##op, __cw_span::span>>(data); \
  }

// Declares the functions of a group of `width` lanes. `combine<T, op, span>` reduces or scans.
#define __CW_GROUP_FUNCTIONS(group, width, Votes, combine)                                        \
  class group##_vote {                                                                            \
   public:                                                                                        \
    typedef Votes vote_t;                                                                         \
    explicit constexpr group##_vote(vote_t votes = 0) : __votes(votes) {}                         \
    explicit constexpr operator vote_t() const { return __votes; }                                \
    constexpr bool all() const { return (__votes & __lanes) == __lanes; }                         \
    constexpr bool any() const { return (__votes & __lanes) != 0; }                               \
                                                                                                  \
   private:                                                                                       \
    static constexpr vote_t __lanes = ~0u >> (32 - width);                                        \
    vote_t __votes;                                                                               \
  };                                                                                              \
  inline group##_vote group##_ballot(bool vote) { return group##_vote(__cw_votes(vote, width)); } \
  inline group##_vote group##_active_threads_mask() { return group##_ballot(true); }              \
  inline bool group##_any(bool vote) { return __cw_votes(vote, width) != 0; }                     \
  inline bool group##_all(bool vote) { return __cw_votes(!vote, width) == 0; }                    \
  inline bool group##_is_helper_thread() { return false; }                                        \
  inline bool group##_is_first() {                                                                \
    return __builtin_ctz(__cw_votes(true, width)) == __cw_place(width);                           \
  }                                                                                               \
  template <class T>                                                                              \
  __cw_data<T> group##_broadcast_first(T data) {                                                  \
    const uint first = __builtin_ctz(__cw_votes(true, width));                                    \
    return __cw_from_lane<__cw_data<T>>(data, __cw_lane_at(first, width));                        \
  }                                                                                               \
  __CW_PERMUTATION(group##_broadcast, width, n)                                                   \
  __CW_PERMUTATION(group##_shuffle, width, n)                                                     \
  __CW_PERMUTATION(group##_shuffle_xor, width, __cw_lane() ^ n)                                   \
  __CW_PERMUTATION(group##_shuffle_down, width, __cw_place_down(n, width))                        \
  __CW_PERMUTATION(group##_shuffle_up, width, __cw_place_up(n, width))                            \
  __CW_PERMUTATION(group##_shuffle_rotate_down, width, __cw_lane() + n)                           \
  __CW_PERMUTATION(group##_shuffle_rotate_up, width, __cw_lane() - n)                             \
  __CW_FILL(group##_shuffle_and_fill_down, width, __cw_fill_down)                                 \
  __CW_FILL(group##_shuffle_and_fill_up, width, __cw_fill_up)                                     \
  __CW_COMBINATION(group##_sum, __cw_data, combine, add, all)                                     \
  __CW_COMBINATION(group##_product, __cw_data, combine, multiply, all)                            \
  __CW_COMBINATION(group##_min, __cw_data, combine, min, all)                                     \
  __CW_COMBINATION(group##_max, __cw_data, combine, max, all)                                     \
  __CW_COMBINATION(group##_and, __cw_integer_data, combine, and, all)                             \
  __CW_COMBINATION(group##_or, __cw_integer_data, combine, or, all)                               \
  __CW_COMBINATION(group##_xor, __cw_integer_data, combine, xor, all)                             \
  __CW_COMBINATION(group##_prefix_inclusive_sum, __cw_data, combine, add, inclusive)              \
  __CW_COMBINATION(group##_prefix_exclusive_sum, __cw_data, combine, add, exclusive)              \
  __CW_COMBINATION(group##_prefix_inclusive_product, __cw_data, combine, multiply, inclusive)     \
  __CW_COMBINATION(group##_prefix_exclusive_product, __cw_data, combine, multiply, exclusive)
