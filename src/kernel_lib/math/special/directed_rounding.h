// Arithmetic that rounds up, down or towards zero, for float and double. Each operation rounds to
// nearest, finds on which side of that the exact result lies, and steps to the neighbour if need
// be.
#pragma once

#include "math/compensated/pair.h"

namespace __cw_math {

enum class Rounding { nearest, towards_zero, down, up };

template <class Real>
__CW_MATH Real nextafter(Real x, Real target) {
  const BitsOf<Real> bits = bits_of(x);
  const Real stepped = with_bits<Real>(choose((x < target) == (x > 0), bits + 1, bits - 1));
  const Real result = choose(x == 0, copysign(with_bits<Real>(1), target), stepped);
  return choose(is_nan(x) | is_nan(target), x + target, choose(x == target, target, result));
}

// `error` has the sign of the exact result minus `nearest`, or is NaN if that is exact.
template <Rounding rounding, class Error>
__CW_MATH int steps_from_nearest(bool is_negative, Error error) {
  const bool to_zero = rounding == Rounding::towards_zero;
  return int((error > 0) & ((rounding == Rounding::up) | (to_zero & is_negative))) -
         int((error < 0) & ((rounding == Rounding::down) | (to_zero & !is_negative)));
}

template <Rounding rounding, class Real, class Error>
__CW_MATH Real directed(Real nearest, Error error) {
  if constexpr (rounding == Rounding::nearest) return nearest;
  const bool is_negative = has_sign_bit(nearest);
  const int steps = steps_from_nearest<rounding>(is_negative, error);
  return with_bits<Real>(bits_of(nearest) + choose(is_negative, -steps, steps));
}

template <Rounding rounding, class Real>
__CW_MATH Real add(Real a, Real b) {
  // Rounding down, terms that cancel give a negative zero.
  const Real sum = rounding == Rounding::down ? choose(a == -b, -(-a - b), a + b) : a + b;
  const bool in_order = fabs(a) >= fabs(b);
  return directed<rounding>(sum, ordered_sum(choose(in_order, a, b), choose(in_order, b, a)).low);
}

template <Rounding rounding, class Real>
__CW_MATH Real subtract(Real a, Real b) {
  return add<rounding>(a, -b);
}

// These work on the fractions, where the error cannot underflow.
template <Rounding rounding, class Real>
__CW_MATH Real multiply(Real a, Real b) {
  const Real scaled = ldexp(a * b, -frexp_exponent(a) - frexp_exponent(b));
  return directed<rounding>(a * b, fma(frexp_fraction(a), frexp_fraction(b), -scaled));
}

template <Rounding rounding, class Real>
__CW_MATH Real divide(Real a, Real b) {
  const Real scaled = ldexp(a / b, frexp_exponent(b) - frexp_exponent(a));
  const Real left = fma(-scaled, frexp_fraction(b), frexp_fraction(a));
  return directed<rounding>(a / b, flip_sign(left, bits_of(b)));
}

template <Rounding rounding, class Real>
__CW_MATH Real square_root(Real x) {
  const int halved = frexp_exponent(x) / 2;
  const Real scaled = ldexp(sqrt(x), -halved);
  return directed<rounding>(sqrt(x), fma(-scaled, scaled, ldexp(x, -2 * halved)));
}

template <Rounding rounding>
__CW_MATH float multiply_add(float a, float b, float c) {
  const Pair<double> exact = exact_sum(double(a) * b, double(c));
  const bool gives_negative_zero = (rounding == Rounding::down) & (exact.high == 0.0);
  const float nearest = choose(gives_negative_zero, -fma(-a, b, -c), fma(a, b, c));
  return directed<rounding>(nearest, (exact.high - nearest) + exact.low);
}

// From a double or an integer.
template <Rounding rounding, class Real, class Source>
__CW_MATH Real convert(Source x) {
  const Real nearest = Real(x);
  if constexpr (__is_floating_point(Source)) {
    return directed<rounding>(nearest, x - nearest);
  } else {
    // Each half is exact as a double, and so is its difference from a number this near.
    const Source low = x & 0x7fffffff;
    return directed<rounding>(nearest, (double(x - low) - nearest) + double(low));
  }
}

template <Rounding rounding, class Real>
__CW_MATH Real to_whole(Real x) {
  if constexpr (rounding == Rounding::nearest) return rint(x);
  if constexpr (rounding == Rounding::down) return floor(x);
  if constexpr (rounding == Rounding::up) return ceil(x);
  return trunc(x);
}

}  // namespace __cw_math
