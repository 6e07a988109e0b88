// Functions whose result is exact, or correctly rounded.
#pragma once

#include "math/primitives.h"

namespace __cw_math {

__CW_MATH constexpr bool is_nan(float x) { return x != x; }
__CW_MATH constexpr bool is_inf(float x) { return fabs(x) == infinity; }
__CW_MATH constexpr bool is_finite(float x) { return fabs(x) < infinity; }
__CW_MATH bool is_odd(float whole) { return trunc(whole * 0.5f) != whole * 0.5f; }

// Halves go away from zero. Adding 0.5 itself would round the float just below 0.5 up to 1.
__CW_MATH float round(float x) { return trunc(x + copysign(0x1.fffffep-2f, x)); }

__CW_MATH float fdim(float x, float y) { return choose(x <= y, 0.0f, x - y); }

// x - floor(x), kept at or under `limit`: the number just below 1 in the result's type.
__CW_MATH float fract(float x, float limit) {
  return choose(is_inf(x), copysign(0.0f, x), at_most(x - floor(x), limit));
}

__CW_MATH float modf_fraction(float x) {
  return copysign(choose(is_inf(x), 0.0f, x - trunc(x)), x);
}

__CW_MATH bool has_exponent(float x) { return (x != 0.0f) & is_finite(x); }
__CW_MATH unsigned normalised_bits(float x) {
  return bits_of(choose(fabs(x) < smallest_normal, x * 0x1p23f, x));
}

__CW_MATH float frexp_fraction(float x) {
  return choose(has_exponent(x), from_bits((normalised_bits(x) & 0x807fffffu) | bits_of(0.5f)), x);
}

__CW_MATH int frexp_exponent(float x) {
  const int bias = choose(fabs(x) < smallest_normal, 126 + 23, 126);
  return choose(has_exponent(x), int(normalised_bits(x) >> 23 & 0xff) - bias, 0);
}

__CW_MATH float ldexp(float x, int n) {
  const int exponent = frexp_exponent(x) + within(n, -400, 400);
  return times_power_of_two(frexp_fraction(x), within(exponent, -160, 160) + 254);
}

// The least int for zero and NaN, and the greatest for infinity.
__CW_MATH int ilogb(float x) {
  const int nonzero = choose(is_inf(x), __INT_MAX__, frexp_exponent(x) - 1);
  return choose(fabs(x) > 0.0f, nonzero, -__INT_MAX__ - 1);
}

// For positive x and y whose quotient is at most 2^23, where rounding adds at most 1 to it.
__CW_MATH float short_remainder(float x, float y) {
  const float rest = fma(-trunc(x / y), y, x);
  return choose(x < y, x, choose(rest < 0.0f, rest + y, rest));
}

__CW_MATH float fmod(float x, float y) {
  const float divisor = fabs(y);
  float rest = fabs(x);
  // Long division, for the rare quotient that does not fit in a float's digits.
  while ((rest > divisor * 0x1p23f) & (divisor > 0.0f) & (rest < infinity)) {
    float multiple = divisor;
    while (rest > multiple * 0x1p23f) multiple *= 0x1p22f;
    rest = short_remainder(rest, multiple);
  }
  return copysign(short_remainder(rest, divisor), x);
}

// Correctly rounded: one Newton step, on a residual found almost exactly. The second-order term
// only settles near ties, and 1/4 settles all of them where the series' 3/8 misses one.
__CW_MATH float rsqrt(float x) {
  const float guess = 1.0f / sqrt(x);
  const float root = x * guess;
  const float residual = fma(-fma(x, guess, -root), guess, fma(-root, guess, 1.0f));
  const float refined = fma(guess, residual * fma(residual, 0.25f, 0.5f), guess);
  return choose(is_nan(refined), guess, refined);
}

// 1.5 ulp, and 2 on an NVIDIA card, where the pragma allows one instruction.
__CW_MATH float fast_rsqrt(float x) {
#pragma clang fp reassociate(on)
  return 1.0f / sqrt(x);
}

}  // namespace __cw_math
