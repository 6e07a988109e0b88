// Cube roots and Euclidean norms, for float and double.
#pragma once

#include "math/compensated/pair.h"
#include "math/exponential.h"
#include "math/logarithm.h"

namespace __cw_math {

// The cube root of x is root * scale.
template <class Real>
struct CubeRoot {
  Pair<Real> root;
  Real scale;
};

// Newton's method from a float guess. For a finite x other than 0.
template <class Real>
__CW_MATH CubeRoot<Real> cube_root(Real x) {
  const auto power_of_two = [](int n) {
    return with_bits<Real>(BitsOf<Real>(n + Format<Real>::bias) << Format<Real>::fraction_bits);
  };
  const int exponent = frexp_exponent(x), third = exponent / 3;
  const Real cube = fabs(frexp_fraction(x)) * power_of_two(exponent - 3 * third);
  const auto step = [&](Real root) {
    const Pair<Real> square = exact_product(root, root);
    return fma(-square.low, root, fma(-square.high, root, cube)) / (3 * square.high);
  };
  Real root = fast_exp2(log2_of(normal_log_parts(float(cube))) * (1.0f / 3));
  if constexpr (sizeof(Real) == 8) root += step(root);
  return {{root, step(root)}, copysign(power_of_two(third), x)};
}

template <class Real>
__CW_MATH Real cbrt(Real x) {
  const CubeRoot<Real> parts = cube_root(x);
  return choose(has_exponent(x), rounded(parts.root) * parts.scale, x);
}

template <class Real>
__CW_MATH Real rcbrt(Real x) {
  const CubeRoot<Real> parts = cube_root(x);
  const Real inverse = quotient<Real>({1, 0}, normalised(parts.root));
  return choose(has_exponent(x), inverse / parts.scale, 1 / x);
}

template <class Real>
struct Squares {
  Pair<Real> sum;  // Of the values times `scale`, a power of two that keeps it in range.
  Real scale;
  Real inverse_scale;
  bool has_infinity;
};

template <class Real>
__CW_MATH Squares<Real> sum_of_squares(int count, const Real* values) {
  constexpr Real large = by_type<Real>(0x1p40f, 0x1p400), up = by_type<Real>(0x1p90f, 0x1p700);
  Real largest = 0;
  for (int i = 0; i < count; ++i) largest = at_least(largest, fabs(values[i]));
  const bool is_large = largest > large, is_small = largest < 1 / large;
  const Real scale = choose(is_large, 1 / up, choose(is_small, up, Real(1)));
  Pair<Real> sum{0, 0};
  for (int i = 0; i < count; ++i) {
    sum = plus(sum, exact_product(values[i] * scale, values[i] * scale));
  }
  return {sum, scale, choose(is_large, up, choose(is_small, 1 / up, Real(1))), is_inf(largest)};
}

// Leaving the sum's low part out is as good for two values, and lets its arithmetic fold away.
template <class Real>
__CW_MATH Real norm(int count, const Real* values) {
  const Squares<Real> squares = sum_of_squares(count, values);
  const Real root = sqrt(choose(count <= 2, squares.sum.high, rounded(squares.sum)));
  return choose(squares.has_infinity, Real(infinity), root * squares.inverse_scale);
}

template <class Real>
__CW_MATH Real rnorm(int count, const Real* values) {
  const Squares<Real> squares = sum_of_squares(count, values);
  const Real guess = 1 / sqrt(squares.sum.high);
  const Pair<Real> root = times(squares.sum, guess);
  const Real residual = fma(-root.low, guess, fma(-root.high, guess, Real(1)));
  const Real refined = choose(is_inf(guess), guess, fma(guess * Real(0.5f), residual, guess));
  return choose(squares.has_infinity, Real(0), refined * squares.scale);
}

template <class Real>
__CW_MATH Real hypot(Real x, Real y) {
  const Real sides[] = {x, y};
  return norm(2, sides);
}

}  // namespace __cw_math
