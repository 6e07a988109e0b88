// IEEE's remainder, for float and double.
#pragma once

#include "math/double/exact.h"

namespace __cw_math {

template <class Real>
struct Division {
  Real remainder;
  int quotient;  // Its sign and its lowest three bits.
};

template <class Real>
__CW_MATH Division<Real> divide_to_nearest(Real x, Real y) {
  const Real divisor = fabs(y);
  Real rest = fmod(fabs(x), 8 * divisor);
  int count = 0;
  const auto take = [&](bool condition, int multiple) {
    rest = choose(condition, rest - multiple * divisor, rest);
    count += choose(condition, multiple, 0);
  };
  take(rest >= 4 * divisor, 4);
  take(rest >= 2 * divisor, 2);
  take(rest >= divisor, 1);
  take((rest > divisor - rest) | ((rest == divisor - rest) & (count % 2 != 0)), 1);
  count %= 8;
  return {flip_sign(rest, bits_of(x)), choose(has_sign_bit(x) != has_sign_bit(y), -count, count)};
}

template <class Real>
__CW_MATH Real remainder(Real x, Real y) {
  return divide_to_nearest(x, y).remainder;
}

}  // namespace __cw_math
