// The functions that MLX adds to Metal's: those of a bfloat, and shuffles of other types.
#pragma once

// clang-format off
#define CROSSWARP_OF_ONE(scope, name) \
  inline bfloat name(bfloat x) { return bfloat(scope::name(float(x))); }
#define CROSSWARP_OF_TWO(scope, name) \
  inline bfloat name(bfloat x, bfloat y) { return bfloat(scope::name(float(x), float(y))); }
#define CROSSWARP_OF_THREE(scope, name)                       \
  inline bfloat name(bfloat x, bfloat y, bfloat z) {          \
    return bfloat(scope::name(float(x), float(y), float(z))); \
  }
#define CROSSWARP_OF_LANES(scope, name) \
  inline bfloat name(bfloat x, ushort lane) { return bfloat(scope::name(float(x), lane)); }
#define CROSSWARP_FOUR(make, scope, a, b, c, d) \
  make(scope, a) make(scope, b) make(scope, c) make(scope, d)

// Exact functions are the same in every mode.
#define CROSSWARP_MATHS(mode)                                             \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, mode, acos, acosh, asin, asinh)        \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, mode, atan, atanh, cos, cosh)          \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, mode, cospi, exp, exp10, exp2)         \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, mode, log, log10, log2, rsqrt)         \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, mode, sin, sinh, sinpi, sqrt)          \
  CROSSWARP_OF_ONE(mode, tan)                                             \
  CROSSWARP_OF_ONE(mode, tanh)                                            \
  CROSSWARP_OF_ONE(mode, tanpi)                                           \
  CROSSWARP_FOUR(CROSSWARP_OF_TWO, mode, atan2, divide, pow, powr)        \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, ::metal, abs, ceil, fabs, floor)       \
  CROSSWARP_FOUR(CROSSWARP_OF_ONE, ::metal, fract, rint, round, trunc)    \
  CROSSWARP_FOUR(CROSSWARP_OF_TWO, ::metal, fdim, fmax, fmin, fmod)       \
  CROSSWARP_OF_TWO(::metal, max)                                          \
  CROSSWARP_OF_TWO(::metal, min)                                          \
  CROSSWARP_FOUR(CROSSWARP_OF_THREE, ::metal, fma, fmax3, fmedian3, fmin3) \
  CROSSWARP_OF_THREE(::metal, max3)                                       \
  CROSSWARP_OF_THREE(::metal, median3)                                    \
  CROSSWARP_OF_THREE(::metal, min3)

namespace metal {

CROSSWARP_MATHS(::metal)
namespace fast {
CROSSWARP_MATHS(::metal::fast)
}
namespace precise {
CROSSWARP_MATHS(::metal::precise)
}

CROSSWARP_FOUR(CROSSWARP_OF_ONE, ::metal, simd_sum, simd_product, simd_max, simd_min)
CROSSWARP_FOUR(CROSSWARP_OF_ONE, ::metal, simd_prefix_exclusive_sum, simd_prefix_inclusive_sum,
               simd_prefix_exclusive_product, simd_prefix_inclusive_product)
CROSSWARP_FOUR(CROSSWARP_OF_LANES, ::metal, simd_shuffle, simd_shuffle_down, simd_shuffle_up,
               simd_shuffle_xor)
CROSSWARP_OF_LANES(::metal, simd_broadcast)
CROSSWARP_OF_LANES(::metal, simd_shuffle_rotate_down)
CROSSWARP_OF_LANES(::metal, simd_shuffle_rotate_up)
// clang-format on

inline bfloat ldexp(bfloat x, int exponent) { return bfloat(ldexp(float(x), exponent)); }
inline bfloat frexp(bfloat x, thread int& exponent) { return bfloat(frexp(float(x), exponent)); }

inline bfloat simd_shuffle_and_fill_down(bfloat x, bfloat filling, ushort delta) {
  return bfloat(simd_shuffle_and_fill_down(float(x), float(filling), delta));
}
inline bfloat simd_shuffle_and_fill_up(bfloat x, bfloat filling, ushort delta) {
  return bfloat(simd_shuffle_and_fill_up(float(x), float(filling), delta));
}

}  // namespace metal

#define CROSSWARP_SHUFFLE(name)                                                \
  inline ulong name(ulong x, ushort lane) {                                    \
    return as_type<ulong>(metal::name(as_type<uint2>(x), lane));               \
  }                                                                            \
  inline long name(long x, ushort lane) { return long(name(ulong(x), lane)); } \
  inline bool name(bool x, ushort lane) { return metal::name(uint(x), lane) != 0; }
CROSSWARP_SHUFFLE(simd_shuffle)
CROSSWARP_SHUFFLE(simd_shuffle_down)
CROSSWARP_SHUFFLE(simd_shuffle_up)

inline ulong simd_shuffle_and_fill_up(ulong x, ulong filling, ushort delta) {
  return as_type<ulong>(
      metal::simd_shuffle_and_fill_up(as_type<uint2>(x), as_type<uint2>(filling), delta));
}
inline long simd_shuffle_and_fill_up(long x, long filling, ushort delta) {
  return long(simd_shuffle_and_fill_up(ulong(x), ulong(filling), delta));
}
inline bool simd_shuffle_and_fill_up(bool x, bool filling, ushort delta) {
  return metal::simd_shuffle_and_fill_up(uint(x), uint(filling), delta) != 0;
}

inline float log1p(float x) {
  // The quotient undoes the rounding of the sum.
  const float sum = 1 + x;
  return sum == 1 || x == INFINITY ? x : metal::log(sum) * (x / (sum - 1));
}
inline bfloat log1p(bfloat x) { return bfloat(log1p(float(x))); }

#undef CROSSWARP_SHUFFLE
#undef CROSSWARP_MATHS
#undef CROSSWARP_FOUR
#undef CROSSWARP_OF_LANES
#undef CROSSWARP_OF_THREE
#undef CROSSWARP_OF_TWO
#undef CROSSWARP_OF_ONE
