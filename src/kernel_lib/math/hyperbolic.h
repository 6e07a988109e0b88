// Hyperbolic functions and their inverses.
#pragma once

#include "math/exponential.h"
#include "math/logarithm.h"

namespace __cw_math {

// e^|x| / 2, which is finite a little longer than e^|x| is.
__CW_MATH float half_exp(float x) { return shifted_exp(at_most(fabs(x), 90.0f), -1); }

// 2.5 ulp.
__CW_MATH float sinh(float x) {
  const float small = odd_polynomial(x, 3.0030355e-06f, 0.00019760075f, 0.008334364f, 0.16666627f);
  const float rising = half_exp(x);
  return copysign(choose(fabs(x) < 2.0f, small, rising - 0.25f / rising), x);
}

// 2.5 ulp.
__CW_MATH float cosh(float x) {
  const float rising = half_exp(x);
  return rising + 0.25f / rising;
}

// 3 ulp, and exactly 1 or -1 from |x| = 10.
__CW_MATH float tanh(float x) {
  const float growth = moderate_expm1(2.0f * at_most(fabs(x), 10.0f));
  return copysign(growth / (growth + 2.0f), x);
}

// 2.5 ulp. A small result t is also g/2 * (1 - t), in which the division's error counts for less.
__CW_MATH float fine_tanh(float x) {
  const float growth = moderate_expm1(2.0f * at_most(fabs(x), 10.0f));
  const float rough = growth / (growth + 2.0f), halved = 0.5f * growth;
  return copysign(choose(growth < 1.0f, fma(-halved, rough, halved), rough), x);
}

// From here x * x may overflow, and asinh and acosh are both log(2x).
inline constexpr float far_from_one = 0x1p30f;

// 3 ulp.
__CW_MATH float asinh(float x) {
  const float size = fabs(x);
  const bool far = size > far_from_one;
  const float excess = fma(size, size / (1.0f + sqrt(fma(x, x, 1.0f))), size);
  return copysign(shifted_log1p(choose(far, size, excess), choose(far, 1.0f, 0.0f)), x);
}

// 3 ulp.
__CW_MATH float acosh(float x) {
  const bool far = x > far_from_one;
  const float above_one = x - 1.0f;
  const float excess = above_one + sqrt(fma(above_one, above_one, 2.0f * above_one));
  const float result = shifted_log1p(choose(far, x, excess), choose(far, 1.0f, 0.0f));
  return choose(x < 1.0f, not_a_number, result);
}

// 3 ulp.
__CW_MATH float atanh(float x) {
  const float size = fabs(x);
  return copysign(0.5f * shifted_log1p(2.0f * size / (1.0f - size), 0.0f), x);
}

}  // namespace __cw_math
