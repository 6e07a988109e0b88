// Exponentials. Each splits its result into 2^n and a polynomial in what is left.
#pragma once

#include "math/primitives.h"

namespace __cw_math {

// A `rounder` whose sums are ready for times_power_of_two.
inline constexpr float scale_rounder = rounder + 254.0f;

// e^x * 2^shift, for x in [-170, 170].
__CW_MATH float shifted_exp(float x, int shift) {
  const float biased = fma(x, log2_e, scale_rounder);
  const float n = biased - scale_rounder;
  const float r = fma(n, -ln2_rest, fma(n, -ln2, x));
  const float power =
      polynomial(r, 0.008289707f, 0.041897826f, 0.16667648f, 0.4999915f, 0.9999997f, 1.0f);
  return times_power_of_two(power, bits_of(biased) + shift);
}

// 2^(n + r), for r in [-1/2, 1/2] and `biased` = n + scale_rounder.
__CW_MATH float split_exp2(float biased, float r) {
  const float power = polynomial(r, 0.00015326463f, 0.0013390806f, 0.009618506f, 0.0555036f,
                                 0.24022648f, 0.6931472f, 1.0f);
  return times_power_of_two(power, bits_of(biased));
}

// 2 ulp.
__CW_MATH float exp(float x) { return shifted_exp(within(x, -105.0f, 89.0f), 0); }

// 1 ulp, and exact for whole numbers.
__CW_MATH float exp2(float x) {
  x = within(x, -151.0f, 128.0f);
  const float biased = x + scale_rounder;
  return split_exp2(biased, x - (biased - scale_rounder));
}

// 1.5 ulp.
__CW_MATH float exp10(float x) {
  constexpr float log2_10 = 3.321928f;
  constexpr float log2_10_rest = 7.059537e-08f;
  x = within(x, -46.0f, 39.0f);
  const float biased = fma(x, log2_10, scale_rounder);
  return split_exp2(biased, fma(x, log2_10_rest, fma(x, log2_10, scale_rounder - biased)));
}

// e^x - 1, for x in [0, 20].
__CW_MATH float moderate_expm1(float x) {
  const float biased = fma(x, log2_e, rounder + 127.0f);
  const float r = fma(biased - (rounder + 127.0f), -ln2, x);
  const float tail =
      polynomial(r, 0.0013869939f, 0.008366251f, 0.041667443f, 0.16666546f, 0.49999997f);
  const float scale = from_bits(bits_of(biased) << 23);
  return fma(scale, fma(r * r, tail, r), scale - 1.0f);
}

// 3 ulp. A subnormal result becomes 0.
__CW_MATH float fast_exp2(float x) {
  x = within(x, -127.0f, 128.0f);
  const float n = floor(x);
  const float power =
      polynomial(x - n, 0.0018669525f, 0.009017481f, 0.055799514f, 0.2401646f, 0.6931513f, 1.0f);
  return power * from_bits(bits_of(n + (rounder + 127.0f)) << 23);
}

// 3 + floor(2|x|) ulp. A subnormal result becomes 0.
__CW_MATH float fast_exp(float x) { return fast_exp2(x * log2_e); }

}  // namespace __cw_math
