// Sines, cosines and tangents.
#pragma once

#include "math/angle_reduction.h"
#include "math/exact.h"

namespace __cw_math {

// For |x| <= 1.6. The result never passes 1, so that acos and sqrt(1 - s * s) accept it.
__CW_MATH float sin_near_zero(float x) {
  const float sine = odd_polynomial(x, 2.5994661e-06f, -0.00019806842f, 0.00833303f, -0.16666658f);
  return within(sine, -1.0f, 1.0f);
}

// Each takes the reduction of |x|.
__CW_MATH float sin_from(ReducedAngle angle, float x) {
  return flip_sign(sin_near_zero(angle.rest), angle.parity ^ bits_of(x));
}
__CW_MATH float cos_from(ReducedAngle centred_angle) {
  return flip_sign(sin_near_zero(centred_angle.rest), ~centred_angle.parity);
}
__CW_MATH float tan_from(ReducedAngle angle, float x) {
  const float tangent = odd_polynomial(angle.rest, 0.009771741f, 0.0024672768f, 0.024836434f,
                                       0.053297803f, 0.13340162f, 0.33333105f);
  return flip_sign(choose(int(angle.parity) < 0, -1.0f / tangent, tangent), bits_of(x));
}

// 2 ulp.
__CW_MATH float sin(float x) {
  return sin_from(reduce_angle<Period::half_turn, false>(fabs(x)), x);
}
__CW_MATH float cos(float x) { return cos_from(reduce_angle<Period::half_turn, true>(fabs(x))); }

// 3.5 ulp.
__CW_MATH float tan(float x) {
  return tan_from(reduce_angle<Period::quarter_turn, false>(fabs(x)), x);
}

// The same bounds for |x| <= 2^18. Beyond that digits are lost, though sin and cos stay in [-1, 1].
__CW_MATH float fast_sin(float x) {
  return sin_from(reduce_small_angle<Period::half_turn, false>(fabs(x)), x);
}
__CW_MATH float fast_cos(float x) {
  return cos_from(reduce_small_angle<Period::half_turn, true>(fabs(x)));
}
__CW_MATH float fast_tan(float x) {
  return tan_from(reduce_small_angle<Period::quarter_turn, false>(fabs(x)), x);
}

// (-1)^whole * sin(pi * x), for |x| <= 1/2. A zero is positive.
__CW_MATH float alternating_sinpi(float x, float whole) {
  const float angle = fma(x, pi, x * pi_rest);
  return flip_sign(sin_near_zero(angle), unsigned(is_odd(whole)) << 31) + 0.0f;
}

// 2 ulp, and exact at multiples of 1/2.
__CW_MATH float sinpi(float x) {
  const float whole = rint(fabs(x));
  return flip_sign(alternating_sinpi(fabs(x) - whole, whole), bits_of(x));
}
__CW_MATH float cospi(float x) {
  const float whole = rint(x);
  return alternating_sinpi(0.5f - fabs(x - whole), whole);
}

// 4 ulp.
__CW_MATH float tanpi(float x) { return sinpi(x) / cospi(x); }

}  // namespace __cw_math
