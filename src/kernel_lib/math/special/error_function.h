// The error function, its relatives and their inverses, for float and double.
#pragma once

#include "math/double/elementary.h"
#include "math/exponential.h"
#include "math/logarithm.h"

namespace __cw_math {

// For where a subnormal result, or the last bit, does not matter.
__CW_MATH float rough_exp2(float x) { return fast_exp2(x); }
__CW_MATH double rough_exp2(double x) { return exp2(x); }

template <class Real>
__CW_MATH Real erf(Real x) {
  const Real size = at_most(fabs(x), by_type<Real>(4.0f, 6.0));
  const Real small = fma(size, erf_tail(size * size), size);
  return copysign(choose(size < 1, small, 1 - rough_exp2(log2_erfc(size - 1))), x);
}

// e^(x^2) erfc(x), for x >= 0.
template <class Real>
__CW_MATH Real positive_erfcx(Real x) {
  const Real bounded = at_most(x, Real(0x1p60f));
  const Real tail = erfcx_tail(quotient(exact_sum(bounded, Real(-3)), exact_sum(bounded, Real(3))));
  return fma(tail, Real(0.5f), Real(0.5f)) / (x + Real(0.5f));
}

template <class Real>
__CW_MATH Real erfcx(Real x) {
  const Real positive = positive_erfcx(fabs(x));
  return choose(x < 0, compensated::scaled_exp(exact_product(x, x), Real(1), 1) - positive,
                positive);
}

template <class Real>
__CW_MATH Real erfc(Real x) {
  const Real tail = compensated::scaled_exp(exact_product(-x, x), positive_erfcx(fabs(x)));
  return choose(x < 0, 2 - tail, tail);
}

// Not through erfc, which would magnify the rounding of x / sqrt(2).
template <class Real>
__CW_MATH Real normcdf(Real x) {
  const Real scaled = positive_erfcx(fabs(x) * Real(0.7071067811865476));
  const Real tail = compensated::scaled_exp(exact_product(x * Real(-0.5f), x), scaled, -1);
  return choose(x > 0, 1 - tail, tail);
}

// erfinv(p), given 1 - p^2 too.
template <class Real>
__CW_MATH Real erfinv_from(Real p, Real complement) {
  const Real w = -log(complement);
  Real ratio = central_erfinv(w - 2);
  if (w > 5) [[unlikely]] {
    const Real root = sqrt(w), u = 1 / sqrt(root);
    ratio = root + choose(w < 22, outer_erfinv(u - Real(0.5625f)), far_erfinv(u - Real(0.328125f)));
  }
  return p * ratio;
}

template <class Real>
__CW_MATH Real erfinv(Real p) {
  return erfinv_from(p, fma(-p, p, Real(1)));
}

template <class Real>
__CW_MATH Real erfcinv(Real q) {
  return erfinv_from(1 - q, q * (2 - q));
}

template <class Real>
__CW_MATH Real normcdfinv(Real p) {
  return Real(1.4142135623730951) * (0 - erfcinv(2 * p));
}

}  // namespace __cw_math
