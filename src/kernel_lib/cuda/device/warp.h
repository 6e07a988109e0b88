// Shuffles, votes, matches and reductions. The IR's operations span all the active lanes, so the
// member masks are applied here: lanes that run together may belong to different tiles.
#pragma once

#include <cuda/device/basics.h>

namespace __cw {

constexpr unsigned whole_warp = ~0u;

inline unsigned lanes_below() { return (1u << __cw_lane()) - 1; }
inline unsigned first_lane(unsigned lanes) { return __builtin_ctz(lanes); }

// Any value's bytes as words that lanes can exchange.
template <class Value>
struct Words {
  static constexpr int count = (sizeof(Value) + 3) / 4;
  unsigned at[count] = {};
  explicit Words(const Value& value) { __builtin_memcpy(at, &value, sizeof(Value)); }
};

template <class Value>
Value from_lane(Value value, unsigned lane) {
  Words<Value> words(value);
#pragma unroll
  for (int i = 0; i < words.count; ++i) words.at[i] = __cw_shuffle(words.at[i], lane);
  __builtin_memcpy(static_cast<void*>(&value), words.at, sizeof(Value));
  return value;
}

template <class Value>
bool equals_lane(Value value, unsigned lane) {
  const Words<Value> words(value);
  bool equal = true;
#pragma unroll
  for (int i = 0; i < words.count; ++i) equal &= __cw_shuffle(words.at[i], lane) == words.at[i];
  return equal;
}

// The lane that each kind of shuffle reads, within runs of `width` lanes. A lane whose source lies
// outside its run reads itself, except that xor may reach into an earlier run.
inline unsigned lane_at(int place, int width) {
  return (__cw_lane() & -width) | (place & (width - 1));
}
inline unsigned lane_up(unsigned delta, int width) {
  delta %= 32;
  return __cw_lane() - ((__cw_lane() & (width - 1)) >= delta ? delta : 0);
}
inline unsigned lane_down(unsigned delta, int width) {
  delta %= 32;
  return __cw_lane() + ((__cw_lane() & (width - 1)) + delta < unsigned(width) ? delta : 0);
}
inline unsigned lane_xor(int bits, int width) {
  const unsigned own = __cw_lane(), other = own ^ (bits & 31);
  return other <= (own | (width - 1)) ? other : own;
}

// The active lanes whose value has the same bits.
template <class Value>
unsigned lanes_matching(Value value) {
  unsigned matching = 0;
  for (unsigned left = __cw_ballot(1); left != 0;) {
    const bool equal = __cw::equals_lane(value, first_lane(left));
    const unsigned found = __cw_ballot(equal);
    matching = equal ? found : matching;
    left &= ~found;
  }
  return matching;
}

// Calls `collective` with only the lanes that name the same `members` active.
template <class Collective>
auto among(unsigned members, Collective collective) {
  if (members == whole_warp) return collective();
  decltype(collective()) result{};
  for (unsigned left = __cw_ballot(1); left != 0;) {
    const bool has_turn = __cw::equals_lane(members, first_lane(left));
    left &= ~__cw_ballot(has_turn);
    if (has_turn) result = collective();
  }
  return result;
}

}  // namespace __cw

inline unsigned __activemask() { return __cw_ballot(1); }

inline unsigned __ballot_sync(unsigned members, int vote) {
  return __cw_ballot(vote != 0) & members;
}
inline int __any_sync(unsigned members, int vote) { return __ballot_sync(members, vote) != 0; }
inline int __all_sync(unsigned members, int vote) { return __ballot_sync(members, !vote) == 0; }
inline int __uni_sync(unsigned members, int vote) {
  return __all_sync(members, vote) | __all_sync(members, !vote);
}
inline unsigned __ballot(int vote) { return __ballot_sync(__cw::whole_warp, vote); }
inline int __any(int vote) { return __any_sync(__cw::whole_warp, vote); }
inline int __all(int vote) { return __all_sync(__cw::whole_warp, vote); }

// Overloads and not templates, so that a short is promoted and a program can add its own types.
#define __CW_SHUFFLE(name, Value, Distance, source)                                    \
  inline Value name(Value value, Distance distance, int width = 32) {                  \
    return __cw::from_lane(value, __cw::source(distance, width));                      \
  }                                                                                    \
  inline Value name##_sync(unsigned, Value value, Distance distance, int width = 32) { \
    return name(value, distance, width);                                               \
  }
#define __CW_SHUFFLES(Value)                            \
  __CW_SHUFFLE(__shfl, Value, int, lane_at)             \
  __CW_SHUFFLE(__shfl_up, Value, unsigned, lane_up)     \
  __CW_SHUFFLE(__shfl_down, Value, unsigned, lane_down) \
  __CW_SHUFFLE(__shfl_xor, Value, int, lane_xor)

#define __CW_EXCHANGES(Value)                                                       \
  __CW_SHUFFLES(Value)                                                              \
  inline unsigned __match_any_sync(unsigned members, Value value) {                 \
    return __cw::lanes_matching(value) & members;                                   \
  }                                                                                 \
  inline unsigned __match_all_sync(unsigned members, Value value, int* all_equal) { \
    const unsigned first = __cw::first_lane(members & __activemask());              \
    *all_equal = __all_sync(members, __cw::equals_lane(value, first));              \
    return *all_equal ? members : 0;                                                \
  }
__CW_EXCHANGES(int)
__CW_EXCHANGES(unsigned)
__CW_EXCHANGES(long)
__CW_EXCHANGES(unsigned long)
__CW_EXCHANGES(long long)
__CW_EXCHANGES(unsigned long long)
__CW_EXCHANGES(float)
__CW_EXCHANGES(double)
#undef __CW_EXCHANGES

#define __CW_REDUCTION(name, Value, op)                                                     \
  inline Value __reduce_##name##_sync(unsigned members, Value value) {                      \
    return __cw::among(members, [=] { return __cw_reduce_i32(__cw_op_##op, int(value)); }); \
  }
__CW_REDUCTION(add, int, add)
__CW_REDUCTION(min, int, min)
__CW_REDUCTION(max, int, max)
__CW_REDUCTION(add, unsigned, add)
__CW_REDUCTION(min, unsigned, unsigned_min)
__CW_REDUCTION(max, unsigned, unsigned_max)
__CW_REDUCTION(and, unsigned, and)
__CW_REDUCTION(or, unsigned, or)
__CW_REDUCTION(xor, unsigned, xor)
#undef __CW_REDUCTION
