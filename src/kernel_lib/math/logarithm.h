// Logarithms. Each splits its argument into 2^k and a number near 1.
#pragma once

#include "math/primitives.h"

namespace __cw_math {

// x = 2^exponent * (1 + offset), with 1 + offset in [sqrt(1/2), sqrt(2)). The offset is finite for
// every x.
struct LogParts {
  float exponent;
  float offset;
};

// For a positive normal x.
__CW_MATH LogParts normal_log_parts(float x) {
  constexpr unsigned sqrt_half = 0x3f3504f3u;
  const unsigned shifted = bits_of(x) - sqrt_half;
  return {float(int(shifted) >> 23), from_bits((shifted & 0x007fffffu) + sqrt_half) - 1.0f};
}

// For a positive finite x.
__CW_MATH LogParts finite_log_parts(float x) {
  const bool subnormal = x < smallest_normal;
  const LogParts parts = normal_log_parts(choose(subnormal, x * 0x1p23f, x));
  return {parts.exponent - choose(subnormal, 23.0f, 0.0f), parts.offset};
}

// `ordinary` if x is positive and finite, else the logarithm of x.
__CW_MATH float or_special_log(float ordinary, float x) {
  const float not_positive = from_bits(bits_of(-infinity) | -unsigned(x != 0.0f));
  return choose(x > 0.0f, choose(x < infinity, ordinary, x), not_positive);
}

// As or_special_log, but a subnormal counts as 0.
__CW_MATH float or_flushed_log(float ordinary, float x) {
  const float too_small = from_bits(bits_of(-infinity) | -unsigned(x < 0.0f));
  return choose(x < smallest_normal, too_small, choose(x < infinity, ordinary, x));
}

// log(1 + f), for the offset of LogParts.
__CW_MATH float log_near_one(float f) {
  const float tail = polynomial(f, 0.08737681f, -0.14307174f, 0.149165f, -0.16570395f, 0.19962235f,
                                -0.25001773f, 0.33333945f, -0.4999999f);
  return fma(f * f, tail, f);
}

__CW_MATH float log_of(LogParts x) { return fma(x.exponent, ln2, log_near_one(x.offset)); }
__CW_MATH float log2_of(LogParts x) { return fma(log_near_one(x.offset), log2_e, x.exponent); }
__CW_MATH float log10_of(LogParts x) {
  const float small = fma(log_near_one(x.offset), 0.4342945f, x.exponent * -1.4320989e-08f);
  return fma(x.exponent, 0.30103f, small);
}

// 1.5 ulp.
__CW_MATH float log(float x) { return or_special_log(log_of(finite_log_parts(x)), x); }

// 2.5 ulp, and exact for powers of two.
__CW_MATH float log2(float x) { return or_special_log(log2_of(finite_log_parts(x)), x); }

// 2.5 ulp.
__CW_MATH float log10(float x) { return or_special_log(log10_of(finite_log_parts(x)), x); }

// log(1 + x) + doublings * log(2), for x > -1.
__CW_MATH float shifted_log1p(float x, float doublings) {
  const float sum = 1.0f + x;
  const float lost = x - (sum - 1.0f);
  const LogParts parts = normal_log_parts(sum);
  const float ordinary =
      fma(parts.exponent + doublings, ln2, log_near_one(parts.offset) + lost / sum);
  return or_special_log(ordinary, sum);
}

// 2 ulp.
__CW_MATH float log1p(float x) { return copysign(shifted_log1p(x, 0.0f), x); }

// The bounds of log, log2 and log10, but a subnormal argument counts as 0.
__CW_MATH float fast_log(float x) { return or_flushed_log(log_of(normal_log_parts(x)), x); }
__CW_MATH float fast_log2(float x) { return or_flushed_log(log2_of(normal_log_parts(x)), x); }
__CW_MATH float fast_log10(float x) { return or_flushed_log(log10_of(normal_log_parts(x)), x); }

}  // namespace __cw_math
