// Exponentials for float and double that carry their rounding errors along. They cost a few more
// operations than those of math.h, and stay near one ulp.
#pragma once

#include "math/compensated/pair.h"
#include "math/fitted.h"

namespace __cw_math::compensated {

// e^x = 2^n * (1 + excess). The low bits of `biased` hold n plus twice the exponent's bias.
template <class Real>
struct ExpParts {
  BitsOf<Real> biased;
  Pair<Real> excess;
};

// For |x| <= exp_limit.
template <class Real>
__CW_MATH ExpParts<Real> exp_parts(Pair<Real> x) {
  constexpr Real offset = Format<Real>::rounder + 2 * Format<Real>::bias;
  const Real biased = fma(x.high, log2_e_pair<Real>().high, offset);
  const Real n = biased - offset;
  const Pair<Real> r =
      ordered_sum(fma(n, -ln2_pair<Real>().high, x.high), fma(n, -ln2_pair<Real>().low, x.low));
  return {bits_of(biased), {r.high, fma(r.high * r.high, exp_tail(r.high), r.low)}};
}

// factor * e^x, for any x and a factor near 1 or below it.
template <class Real>
__CW_MATH Real scaled_exp(Pair<Real> x, Real factor, int doublings = 0) {
  constexpr Real limit = Format<Real>::exp_limit;
  const ExpParts<Real> parts = exp_parts<Real>(
      {within(x.high, -limit, limit), choose(fabs(x.high) < limit, x.low, Real(0))});
  const Pair<Real> head = ordered_sum(Real(1), parts.excess.high);
  const Real power = fma(head.high, factor, (head.low + parts.excess.low) * factor);
  return times_power_of_two(power, parts.biased + doublings);
}

// (e^x - 1) / 4, which is finite wherever sinh is. For x from -40 to where sinh overflows.
template <class Real>
__CW_MATH Pair<Real> quarter_expm1(Real x) {
  const ExpParts<Real> parts = exp_parts<Real>({x, Real(-0.0f)});
  const Real scale =
      with_bits<Real>((parts.biased - Format<Real>::bias - 2) << Format<Real>::fraction_bits);
  const Pair<Real> head = ordered_sum(scale - Real(0.25f), scale * parts.excess.high);
  return {head.high, fma(scale, parts.excess.low, head.low)};
}

// Near zero these functions are x itself, whose sign and last bits must survive.
template <class Real>
__CW_MATH Real or_tiny_argument(Real ordinary, Real x) {
  return choose(fabs(x) < Real(0x1p-60f), x, ordinary);
}

template <class Real>
__CW_MATH Real expm1(Real x) {
  const Real bounded = within(x, Real(-40), by_type<Real>(89.0f, 710.0));
  return or_tiny_argument(4 * rounded(quarter_expm1(bounded)), x);
}

}  // namespace __cw_math::compensated
