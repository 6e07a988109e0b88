// Arcsines, arccosines and arctangents.
#pragma once

#include "math/exact.h"

namespace __cw_math {

// asin(x) for x in [0, 1/2], and acos(x) / 2 for larger x.
__CW_MATH float folded_asin(float x) {
  const float sine = choose(x <= 0.5f, x, sqrt(fma(x, -0.5f, 0.5f)));
  return odd_polynomial(sine, 0.042158306f, 0.024184778f, 0.04546915f, 0.074953094f, 0.16666752f);
}

// 2.5 ulp.
__CW_MATH float asin(float x) {
  const float angle = folded_asin(fabs(x));
  return copysign(choose(fabs(x) <= 0.5f, angle, fma(angle, -2.0f, pi / 2)), x);
}

// 1.5 ulp.
__CW_MATH float acos(float x) {
  const float angle = copysign(folded_asin(fabs(x)), x);
  return choose(fabs(x) <= 0.5f, pi / 2 - angle, fma(angle, 2.0f, choose(x < 0.0f, pi, 0.0f)));
}

// atan(ratio) for a ratio in [0, 1], or atan(1 / ratio) if `inverted`.
__CW_MATH float folded_atan(float ratio, bool inverted) {
  const float angle =
      odd_polynomial(ratio, 0.0029203598f, -0.01636652f, 0.043209426f, -0.075519934f, 0.10665893f,
                     -0.14211024f, 0.19993769f, -0.33333153f);
  return choose(inverted, pi / 2 - angle, angle);
}

// 2 ulp.
__CW_MATH float atan(float x) {
  const float size = fabs(x);
  return copysign(folded_atan(at_most(size, 1.0f / size), size > 1.0f), x);
}

// 3 ulp.
__CW_MATH float atan2(float y, float x) {
  const float rise = fabs(y), run = fabs(x);
  const bool steep = rise > run;
  // Equal sides cover 0 / 0 and infinity / infinity.
  const float ratio = choose(rise == run, choose(rise == 0.0f, 0.0f, 1.0f),
                             choose(steep, run, rise) / choose(steep, rise, run));
  const float angle = folded_atan(ratio, steep);
  return copysign(choose(int(bits_of(x)) < 0, pi - angle, angle), y);
}

}  // namespace __cw_math
