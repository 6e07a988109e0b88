// primitives.h for double, and what code that serves both types knows about them.
#pragma once

#include "math/primitives.h"

namespace __cw_math {

template <class Real>
struct Format;

template <>
struct Format<float> {
  using Bits = unsigned;
  static constexpr int fraction_bits = 23, bias = 127;
  static constexpr float rounder = 0x1.8p23f, smallest_normal = 0x1p-126f;
  // Beyond this, e^x is infinite or zero even after some scaling.
  static constexpr float exp_limit = 120.0f;
};

template <>
struct Format<double> {
  using Bits = unsigned long long;
  static constexpr int fraction_bits = 52, bias = 1023;
  static constexpr double rounder = 0x1.8p52, smallest_normal = 0x1p-1022;
  static constexpr double exp_limit = 800.0;
};

template <class Real>
using BitsOf = typename Format<Real>::Bits;

template <class Real>
__CW_MATH constexpr Real by_type(float for_float, double for_double) {
  return sizeof(Real) == 4 ? Real(for_float) : Real(for_double);
}

__CW_MATH constexpr BitsOf<double> bits_of(double x) {
  return __builtin_bit_cast(BitsOf<double>, x);
}
template <class Real>
__CW_MATH constexpr Real with_bits(BitsOf<Real> bits) {
  return __builtin_bit_cast(Real, bits);
}

__CW_MATH constexpr double fabs(double x) { return __builtin_fabs(x); }
__CW_MATH constexpr double copysign(double x, double sign) { return __builtin_copysign(x, sign); }
__CW_MATH double fma(double x, double y, double z) { return __builtin_elementwise_fma(x, y, z); }
__CW_MATH double sqrt(double x) { return __builtin_elementwise_sqrt(x); }
__CW_MATH double floor(double x) { return __builtin_elementwise_floor(x); }
__CW_MATH double ceil(double x) { return __builtin_elementwise_ceil(x); }
__CW_MATH double trunc(double x) { return __builtin_elementwise_trunc(x); }
__CW_MATH double rint(double x) { return __builtin_elementwise_roundeven(x); }

__CW_MATH constexpr double at_least(double x, double low) { return low > x ? low : x; }
__CW_MATH constexpr double at_most(double x, double high) { return high < x ? high : x; }
__CW_MATH constexpr double within(double x, double low, double high) {
  return at_most(at_least(x, low), high);
}

template <class Real>
__CW_MATH constexpr bool has_sign_bit(Real x) {
  return bits_of(x) >> (8 * sizeof(Real) - 1);
}

__CW_MATH double flip_sign(double x, BitsOf<double> sign) {
  return with_bits<double>(bits_of(x) ^ (sign & 1ull << 63));
}

template <class... Doubles>
__CW_MATH double polynomial(double x, double sum, Doubles... lower) {
  ((sum = fma(sum, x, lower)), ...);
  return sum;
}

// The low bits of `biased` hold n + 2046, and |n| <= 2044.
__CW_MATH double times_power_of_two(double x, BitsOf<double> biased) {
  const BitsOf<double> first = (biased << 51) & 0x7ffull << 52;
  return x * with_bits<double>(first) * with_bits<double>((biased << 52) - first);
}

}  // namespace __cw_math
