// Logarithms for float and double, from log(1 + f) = 2 atanh(f / (2 + f)).
#pragma once

#include "math/compensated/exponential.h"

namespace __cw_math::compensated {

// log(x) = exponent * log(2) + 2 atanh(ratio).
template <class Real>
struct LogParts {
  Real exponent;
  Pair<Real> ratio;
};

// For a positive finite x.
template <class Real>
__CW_MATH LogParts<Real> log_parts(Real x) {
  using Bits = BitsOf<Real>;
  constexpr int shift = Format<Real>::fraction_bits, low_bits = 8 * sizeof(Real) - 32;
  const bool subnormal = x < Format<Real>::smallest_normal;
  const Bits sqrt_half = bits_of(Real(0.70710677f));
  const Bits shifted = bits_of(choose(subnormal, x * Real(Bits(1) << shift), x)) - sqrt_half;
  const Real exponent = Real(int(shifted >> low_bits) >> (shift - low_bits));
  const Real f = with_bits<Real>((shifted & ((Bits(1) << shift) - 1)) + sqrt_half) - 1;
  const Real inverse = 1 / (2 + f), s = f * inverse;
  return {exponent - choose(subnormal, Real(shift), Real(0)),
          {s, fma(-s, f, fma(Real(-2), s, f)) * inverse}};
}

// exponent * log(2) + small, for |small| < log(2).
template <class Real>
__CW_MATH Pair<Real> plus_doublings(Pair<Real> small, Real exponent) {
  const Pair<Real> large = times(ln2_pair<Real>(), exponent);
  const Pair<Real> sum = ordered_sum(large.high, small.high);
  return {sum.high, sum.low + (large.low + small.low)};
}

// About 5 bits more than Real has.
template <class Real>
__CW_MATH Pair<Real> log_pair(Real x, Real doublings = Real(-0.0f)) {
  const LogParts<Real> parts = log_parts(x);
  const Real s = parts.ratio.high, square = s * s;
  return plus_doublings<Real>({2 * s, fma(s * square, atanh_tail(square), 2 * parts.ratio.low)},
                              parts.exponent + doublings);
}

// `ordinary` if x is positive and finite, else the logarithm of x.
template <class Real>
__CW_MATH Real or_special_log(Real ordinary, Real x) {
  const Real not_positive = choose(x == 0, Real(-infinity), Real(not_a_number));
  return choose(x > 0, choose(x < infinity, ordinary, x), not_positive);
}

// factor * log(x). It is exact wherever the result is a small whole number.
template <class Real>
__CW_MATH Real scaled_log(Real x, Pair<Real> factor) {
  return or_special_log(rounded(times(log_pair(x), factor)), x);
}

template <class Real>
__CW_MATH Real log2(Real x) {
  return scaled_log(x, log2_e_pair<Real>());
}

// log(1 + x) + doublings * log(2).
template <class Real>
__CW_MATH Real shifted_log1p(Real x, Real doublings) {
  const Real sum = 1 + x;
  const Pair<Real> log = log_pair(sum, doublings);
  return or_special_log(log.high + (log.low + (x - (sum - 1)) / sum), sum);
}

template <class Real>
__CW_MATH Real log1p(Real x) {
  return copysign(shifted_log1p(x, Real(-0.0f)), x);
}

}  // namespace __cw_math::compensated
