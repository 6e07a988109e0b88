// exact.h for double.
#pragma once

#include "math/double/primitives.h"
#include "math/exact.h"

namespace __cw_math {

__CW_MATH constexpr bool is_nan(double x) { return x != x; }
__CW_MATH constexpr bool is_inf(double x) { return fabs(x) == infinity; }
__CW_MATH constexpr bool is_finite(double x) { return fabs(x) < infinity; }
__CW_MATH bool is_odd(double whole) { return trunc(whole * 0.5) != whole * 0.5; }

__CW_MATH double round(double x) { return trunc(x + copysign(0x1.fffffffffffffp-2, x)); }
__CW_MATH double fdim(double x, double y) { return choose(x <= y, 0.0, x - y); }
__CW_MATH double modf_fraction(double x) {
  return copysign(choose(is_inf(x), 0.0, x - trunc(x)), x);
}

__CW_MATH bool has_exponent(double x) { return (x != 0.0) & is_finite(x); }
__CW_MATH BitsOf<double> normalised_bits(double x) {
  return bits_of(choose(fabs(x) < 0x1p-1022, x * 0x1p52, x));
}

__CW_MATH double frexp_fraction(double x) {
  const BitsOf<double> sign_and_fraction = normalised_bits(x) & ~(0x7ffull << 52);
  return choose(has_exponent(x), with_bits<double>(sign_and_fraction | bits_of(0.5)), x);
}

__CW_MATH int frexp_exponent(double x) {
  const int bias = choose(fabs(x) < 0x1p-1022, 1022 + 52, 1022);
  return choose(has_exponent(x), int(normalised_bits(x) >> 52 & 0x7ff) - bias, 0);
}

__CW_MATH double ldexp(double x, int n) {
  const int exponent = within(frexp_exponent(x) + within(n, -4000, 4000), -1100, 1100);
  return times_power_of_two(frexp_fraction(x), BitsOf<double>(exponent + 2046));
}

__CW_MATH int ilogb(double x) {
  const int of_nonzero = choose(is_inf(x), __INT_MAX__, frexp_exponent(x) - 1);
  return choose(fabs(x) > 0.0, of_nonzero, -__INT_MAX__ - 1);
}

// Long division, 50 bits a step. Nearly always the first step is the last.
__CW_MATH double fmod(double x, double y) {
  const double divisor = fabs(y);
  double rest = fabs(x);
  const auto reduce = [&](double by) {
    const double left = fma(-trunc(rest / by), by, rest);
    rest = choose(rest < by, rest, choose(left < 0.0, left + by, left));
  };
  while ((rest > divisor * 0x1p52) & (divisor > 0.0) & (rest < infinity)) {
    reduce(ldexp(frexp_fraction(divisor), frexp_exponent(rest) - 50));
  }
  reduce(divisor);
  return copysign(rest, x);
}

// 1.5 ulp.
__CW_MATH double rsqrt(double x) { return 1.0 / sqrt(x); }

}  // namespace __cw_math
