// Sines and cosines of reduced angles, for float and double.
#pragma once

#include "math/compensated/pair.h"
#include "math/fitted.h"

namespace __cw_math::compensated {

// `rest`, of at most about pi/4, and a number of right angles.
template <class Real>
struct Angle {
  Pair<Real> rest;
  BitsOf<Real> quadrant;
};

// The sine of the angle plus some right angles, but for the sign that a half turn gives.
template <class Real>
__CW_MATH Pair<Real> unsigned_sine(Angle<Real> angle, int right_angles) {
  const Real r = angle.rest.high, square = r * r;
  const Pair<Real> sine{r, fma(r * square, sin_tail(square), angle.rest.low)};
  const Real drop = fma(square * square, cos_tail(square), -r * angle.rest.low);
  const Pair<Real> cosine{1, fma(r * Real(-0.5f), r, drop)};
  return choose_pair(((angle.quadrant + right_angles) & 1) != 0, cosine, sine);
}

template <class Real>
__CW_MATH Real sine(Angle<Real> angle, int right_angles) {
  return flip_sign(rounded(unsigned_sine(angle, right_angles)), (angle.quadrant + right_angles)
                                                                    << (8 * sizeof(Real) - 2));
}

// The angle pi * x.
template <class Real>
__CW_MATH Angle<Real> half_turns(Real x) {
  constexpr Real rounder = Format<Real>::rounder;
  const Real within_turn = fma(rint(x * Real(0.5f)), Real(-2), x);
  const Real biased = fma(within_turn, Real(2), rounder);
  return {times(pi_pair<Real>(), fma(biased - rounder, Real(-0.5f), within_turn)), bits_of(biased)};
}

// Adding 0 makes a zero positive.
template <class Real>
__CW_MATH Real sinpi(Real x) {
  return flip_sign(sine(half_turns(fabs(x)), 0) + 0, bits_of(x));
}
template <class Real>
__CW_MATH Real cospi(Real x) {
  return sine(half_turns(fabs(x)), 1) + 0;
}

}  // namespace __cw_math::compensated
