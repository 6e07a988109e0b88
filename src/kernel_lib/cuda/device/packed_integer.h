// The intrinsics that treat a word as two shorts or four bytes, and the three-way minima.
#pragma once

#include <cuda/device/integer.h>

namespace __cw {

template <class Part>
struct Packed {
  static constexpr int bits = 8 * sizeof(Part);
  static constexpr int ones = (1 << bits) - 1;
  static constexpr int highest = __is_signed(Part) ? ones / 2 : ones;

  static int saturated(int value) { return clamped(value, highest - ones, highest); }

  template <class Operation, class... Words>
  static unsigned map(Operation operation, Words... words) {
    unsigned result = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += bits) {
      result |= unsigned(operation(int(Part(words >> shift))...) & ones) << shift;
    }
    return result;
  }

  static unsigned sum(unsigned word) {
    unsigned total = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += bits) total += word >> shift & ones;
    return total;
  }
};

}  // namespace __cw

// Templates, so that one costs nothing until it is called. In the formulas, `Parts` is the Packed.
#define __CW_UNARY(name, Part, formula)                  \
  template <class Parts = __cw::Packed<Part>>            \
  unsigned name(unsigned x) {                            \
    return Parts::map([](int a) { return formula; }, x); \
  }
#define __CW_BINARY(name, Part, formula)                           \
  template <class Parts = __cw::Packed<Part>>                      \
  unsigned name(unsigned x, unsigned y) {                          \
    return Parts::map([](int a, int b) { return formula; }, x, y); \
  }
#define __CW_COMPARISON(name, Part, relation)        \
  __CW_BINARY(__vset##name, Part, int(a relation b)) \
  __CW_BINARY(__vcmp##name, Part, -int(a relation b))

#define __CW_OF_EACH_SIGN(suffix, Part)                          \
  __CW_COMPARISON(ge##suffix, Part, >=)                          \
  __CW_COMPARISON(gt##suffix, Part, >)                           \
  __CW_COMPARISON(le##suffix, Part, <=)                          \
  __CW_COMPARISON(lt##suffix, Part, <)                           \
  __CW_BINARY(__vmin##suffix, Part, min(a, b))                   \
  __CW_BINARY(__vmax##suffix, Part, max(a, b))                   \
  __CW_BINARY(__vavg##suffix, Part, (a + b + (a + b >= 0)) >> 1) \
  __CW_BINARY(__vabsdiff##suffix, Part, abs(a - b))              \
  inline unsigned __vsad##suffix(unsigned x, unsigned y) {       \
    return __cw::Packed<Part>::sum(__vabsdiff##suffix(x, y));    \
  }

#define __CW_PACKED(count, Part)                                       \
  __CW_OF_EACH_SIGN(s##count, signed Part)                             \
  __CW_OF_EACH_SIGN(u##count, unsigned Part)                           \
  __CW_COMPARISON(eq##count, unsigned Part, ==)                        \
  __CW_COMPARISON(ne##count, unsigned Part, !=)                        \
  __CW_UNARY(__vabs##count, signed Part, abs(a))                       \
  __CW_UNARY(__vabsss##count, signed Part, Parts::saturated(abs(a)))   \
  __CW_UNARY(__vneg##count, signed Part, -a)                           \
  __CW_UNARY(__vnegss##count, signed Part, Parts::saturated(-a))       \
  __CW_BINARY(__vadd##count, unsigned Part, a + b)                     \
  __CW_BINARY(__vsub##count, unsigned Part, a - b)                     \
  __CW_BINARY(__vaddss##count, signed Part, Parts::saturated(a + b))   \
  __CW_BINARY(__vsubss##count, signed Part, Parts::saturated(a - b))   \
  __CW_BINARY(__vaddus##count, unsigned Part, Parts::saturated(a + b)) \
  __CW_BINARY(__vsubus##count, unsigned Part, Parts::saturated(a - b)) \
  __CW_BINARY(__vhaddu##count, unsigned Part, (a + b) >> 1)
__CW_PACKED(2, short)
__CW_PACKED(4, char)

#define __CW_EXTREMES_OF_WORDS(extreme, suffix, Word, relation)                                 \
  inline Word __vi##extreme##3_##suffix(Word a, Word b, Word c) {                               \
    return extreme(extreme(a, b), c);                                                           \
  }                                                                                             \
  inline Word __viadd##extreme##_##suffix(Word a, Word b, Word c) { return extreme(a + b, c); } \
  inline Word __vib##extreme##_##suffix(Word a, Word b, bool* is_first) {                       \
    *is_first = a relation b;                                                                   \
    return extreme(a, b);                                                                       \
  }
#define __CW_EXTREMES_OF_PAIRS(extreme, sign, relation)                                          \
  inline unsigned __vi##extreme##3_##sign##16x2(unsigned a, unsigned b, unsigned c) {            \
    return __v##extreme##sign##2(__v##extreme##sign##2(a, b), c);                                \
  }                                                                                              \
  inline unsigned __viadd##extreme##_##sign##16x2(unsigned a, unsigned b, unsigned c) {          \
    return __v##extreme##sign##2(__vadd2(a, b), c);                                              \
  }                                                                                              \
  inline unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned is_first = __vset##relation##sign##2(a, b);                                   \
    *high = is_first >> 16;                                                                      \
    *low = is_first & 1;                                                                         \
    return __v##extreme##sign##2(a, b);                                                          \
  }
#define __CW_RECTIFIED(name)                                                              \
  inline int name##_s32_relu(int a, int b, int c) { return max(name##_s32(a, b, c), 0); } \
  inline unsigned name##_s16x2_relu(unsigned a, unsigned b, unsigned c) {                 \
    return __vmaxs2(name##_s16x2(a, b, c), 0);                                            \
  }
#define __CW_EXTREMES(extreme, relation, relation_name)                               \
  __CW_EXTREMES_OF_WORDS(extreme, s32, int, relation)                                 \
  __CW_EXTREMES_OF_WORDS(extreme, u32, unsigned, relation)                            \
  __CW_EXTREMES_OF_PAIRS(extreme, s, relation_name)                                   \
  __CW_EXTREMES_OF_PAIRS(extreme, u, relation_name)                                   \
  __CW_RECTIFIED(__vi##extreme##3)                                                    \
  __CW_RECTIFIED(__viadd##extreme)                                                    \
  inline int __vi##extreme##_s32_relu(int a, int b) { return max(extreme(a, b), 0); } \
  inline unsigned __vi##extreme##_s16x2_relu(unsigned a, unsigned b) {                \
    return __vmaxs2(__v##extreme##s2(a, b), 0);                                       \
  }
__CW_EXTREMES(min, <=, le)
__CW_EXTREMES(max, >=, ge)

#undef __CW_EXTREMES
#undef __CW_RECTIFIED
#undef __CW_EXTREMES_OF_PAIRS
#undef __CW_EXTREMES_OF_WORDS
#undef __CW_PACKED
#undef __CW_OF_EACH_SIGN
#undef __CW_COMPARISON
#undef __CW_BINARY
#undef __CW_UNARY
