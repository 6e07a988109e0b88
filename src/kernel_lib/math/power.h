// x^y as 2^(y * log2(x)).
#pragma once

#include "math/exact.h"
#include "math/exponential.h"
#include "math/logarithm.h"

namespace __cw_math {

// x^y for x >= 0. An error in the logarithm grows up to 128-fold, so it is kept as two floats.
__CW_MATH float unsigned_power(float x, float y) {
  const LogParts parts = finite_log_parts(x);
  const float f = parts.offset;

  // log2(1 + f) = 2 * log2(e) * atanh(s), with s = f / (2 + f).
  const float inverse = 1.0f / (2.0f + f);
  const float s = f * inverse;
  const float s_rest = fma(-s, f, fma(-2.0f, s, f)) * inverse;
  const float square = s * s;
  const float tail =
      polynomial(square, 0.33648974f, 0.41192728f, 0.5770788f, 0.9617967f, 2.0f * log2_e_rest);
  const float head = fma(s, 2.0f * log2_e, parts.exponent);
  const float head_rest = fma(s, 2.0f * log2_e, parts.exponent - head);
  const float slope = fma(square, 2.0f * log2_e, 2.0f * log2_e);
  const float low = fma(s, tail, fma(s_rest, slope, head_rest));
  const float high = choose(x == 0.0f, -infinity, choose(x < infinity, head, x));

  // A finite y keeps `y * low` from being NaN, and gives the same result.
  y = within(y, -0x1p126f, 0x1p126f);
  const float biased = within(y * (high + low), -153.0f, 130.0f) + scale_rounder;
  const float r = fma(y, low, fma(y, high, scale_rounder - biased));
  return split_exp2(biased, within(r, -1.0f, 1.0f));
}

// x^y from |x|^y, by the rules of C.
__CW_MATH float signed_power(float magnitude, float x, float y) {
  const bool whole = trunc(y) == y;
  float result = flip_sign(magnitude, choose(whole & is_odd(y), bits_of(x), 0u));
  result = choose(!whole & (x < 0.0f) & (x > -infinity), not_a_number, result);
  result = choose((y == 0.0f) | (x == 1.0f), 1.0f, result);
  // With one of these as a constant, everything else here folds away.
  return choose(y == 2.0f, x * x, choose(y == 3.0f, x * x * x, result));
}

// The rules of powr, under which a negative base, 0^0, infinity^0 and 1^infinity are NaN.
__CW_MATH float powr_from(float magnitude, float x, float y) {
  return choose((x < 0.0f) | ((x == 1.0f) & is_inf(y)), not_a_number, magnitude);
}

__CW_MATH float fast_unsigned_power(float x, float y) {
  return fast_exp2(within(y, -0x1p126f, 0x1p126f) * fast_log2(x));
}

// 4 ulp; 2 ulp when the result is between 2^-8 and 2^8.
__CW_MATH float pow(float x, float y) { return signed_power(unsigned_power(fabs(x), y), x, y); }
__CW_MATH float powr(float x, float y) { return powr_from(unsigned_power(fabs(x), y), x, y); }

// 3 + 3|y * log2(x)| ulp. A subnormal base or result counts as 0.
__CW_MATH float fast_pow(float x, float y) {
  return signed_power(fast_unsigned_power(fabs(x), y), x, y);
}
__CW_MATH float fast_powr(float x, float y) {
  return powr_from(fast_unsigned_power(fabs(x), y), x, y);
}

}  // namespace __cw_math
