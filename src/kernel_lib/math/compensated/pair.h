// Arithmetic on unevaluated sums of two numbers, which carry about twice the digits of one.
#pragma once

#include "math/double/exact.h"

namespace __cw_math {

template <class Real>
struct Pair {
  Real high, low;
};

template <class Real>
__CW_MATH Real rounded(Pair<Real> x) {
  return x.high + x.low;
}

template <class Real>
__CW_MATH Pair<Real> constant_pair(double high, double low) {
  return {Real(high), Real(high - Real(high) + low)};
}
template <class Real>
__CW_MATH Pair<Real> pi_pair() {
  return constant_pair<Real>(3.141592653589793, 1.2246467991473532e-16);
}
template <class Real>
__CW_MATH Pair<Real> ln2_pair() {
  return constant_pair<Real>(0.6931471805599453, 2.3190468138462996e-17);
}
template <class Real>
__CW_MATH Pair<Real> log2_e_pair() {
  return constant_pair<Real>(1.4426950408889634, 2.0355273740931033e-17);
}

// For |large| >= |small|, or large = 0.
template <class Real>
__CW_MATH Pair<Real> ordered_sum(Real large, Real small) {
  const Real sum = large + small;
  return {sum, (large - sum) + small};
}

template <class Real>
__CW_MATH Pair<Real> exact_sum(Real a, Real b) {
  const Real sum = a + b, b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

template <class Real>
__CW_MATH Pair<Real> exact_product(Real a, Real b) {
  const Real product = a * b;
  return {product, fma(a, b, -product)};
}

// The operations below do not do this by themselves. A factor or divisor needs it, if its low part
// may be more than a few ulp of its high part.
template <class Real>
__CW_MATH Pair<Real> normalised(Pair<Real> x) {
  return ordered_sum(x.high, x.low);
}

template <class Real>
__CW_MATH Pair<Real> negated(Pair<Real> x) {
  return {-x.high, -x.low};
}

template <class Real>
__CW_MATH Pair<Real> plus(Pair<Real> a, Real b) {
  const Pair<Real> sum = exact_sum(a.high, b);
  return {sum.high, sum.low + a.low};
}
template <class Real>
__CW_MATH Pair<Real> plus(Pair<Real> a, Pair<Real> b) {
  return plus(Pair<Real>{a.high, a.low + b.low}, b.high);
}

template <class Real>
__CW_MATH Pair<Real> times(Pair<Real> a, Real b) {
  const Pair<Real> product = exact_product(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}
template <class Real>
__CW_MATH Pair<Real> times(Pair<Real> a, Pair<Real> b) {
  const Pair<Real> product = times(a, b.high);
  return {product.high, fma(a.high, b.low, product.low)};
}

template <class Real>
__CW_MATH Real quotient(Pair<Real> a, Pair<Real> b) {
  const Real inverse = Real(1) / b.high, guess = a.high * inverse;
  return fma(fma(-guess, b.low, fma(-guess, b.high, a.high) + a.low), inverse, guess);
}

template <class Real>
__CW_MATH Pair<Real> choose_pair(bool condition, Pair<Real> if_true, Pair<Real> if_false) {
  return {choose(condition, if_true.high, if_false.high),
          choose(condition, if_true.low, if_false.low)};
}

}  // namespace __cw_math
