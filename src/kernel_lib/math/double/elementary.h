// Exponentials, logarithms, powers and hyperbolic functions of doubles.
#pragma once

#include "math/compensated/logarithm.h"

namespace __cw_math {

inline constexpr double double_scale_rounder = Format<double>::rounder + 2046.0;

// 2^n * e^r, for `biased` = n + double_scale_rounder.
__CW_MATH double split_exp(double biased, double r) {
  return times_power_of_two(fma(r, fma(r, exp_tail(r), 1.0), 1.0), bits_of(biased));
}

__CW_MATH double exp(double x) {
  x = within(x, -746.0, 710.0);
  const double biased = fma(x, log2_e_pair<double>().high, double_scale_rounder);
  const double n = biased - double_scale_rounder;
  return split_exp(biased, fma(n, -ln2_pair<double>().low, fma(n, -ln2_pair<double>().high, x)));
}

__CW_MATH double exp2(double x) {
  x = within(x, -1076.0, 1024.0);
  const double biased = x + double_scale_rounder;
  const double r = x - (biased - double_scale_rounder);
  return split_exp(biased, fma(r, ln2_pair<double>().high, r * ln2_pair<double>().low));
}

__CW_MATH double exp10(double x) {
  const Pair<double> ln10{2.302585092994046, -2.1707562233822494e-16};
  return compensated::scaled_exp(times(ln10, x), 1.0);
}

__CW_MATH float expm1(float x) { return compensated::expm1(x); }
__CW_MATH double expm1(double x) { return compensated::expm1(x); }

__CW_MATH double log(double x) {
  return compensated::or_special_log(rounded(compensated::log_pair(x)), x);
}
__CW_MATH double log2(double x) { return compensated::log2(x); }
__CW_MATH double log10(double x) {
  return compensated::scaled_log<double>(x, {0.4342944819032518, 1.098319650216765e-17});
}
__CW_MATH double log1p(double x) { return compensated::log1p(x); }

// About 64 bits, and normalised. For a positive finite x.
__CW_MATH Pair<double> fine_log_pair(double x) {
  const compensated::LogParts<double> parts = compensated::log_parts(x);
  const double s = parts.ratio.high;
  const Pair<double> square = exact_product(s, s);
  const Pair<double> series = ordered_sum(
      0.6666666666666666, fma(square.high, fine_atanh_tail(square.high), 3.700743415417188e-17));
  const Pair<double> tail = times(times(square, s), series);
  const Pair<double> head = ordered_sum(2.0 * s, tail.high);
  const double low = fma(2.0 * parts.ratio.low, 1.0 + square.high, head.low + tail.low);
  return normalised(compensated::plus_doublings<double>({head.high, low}, parts.exponent));
}

__CW_MATH double pow(double x, double y) {
  Pair<double> log = fine_log_pair(fabs(x));
  log.high = compensated::or_special_log(log.high, fabs(x));
  const double magnitude = compensated::scaled_exp(times(log, y), 1.0);

  const bool whole = trunc(y) == y;
  double result = choose((fabs(x) == 1.0) & !is_nan(y), 1.0, magnitude);
  result = choose(whole & is_odd(y), copysign(result, x), result);
  result = choose(!whole & (x < 0.0) & is_finite(x), double(not_a_number), result);
  result = choose((y == 0.0) | (x == 1.0), 1.0, result);
  // With one of these as a constant, everything else here folds away.
  return choose(y == 2.0, x * x, choose(y == 3.0, x * x * x, result));
}

// With E = e^x - 1, sinh(x) = (E + E / (E + 1)) / 2.
__CW_MATH double sinh(double x) {
  const Pair<double> quarter = compensated::quarter_expm1(at_most(fabs(x), 710.6));
  const double ratio = rounded(quarter) / (rounded(quarter) + 0.25);
  const double size = 2.0 * (quarter.high + fma(ratio, 0.25, quarter.low));
  return compensated::or_tiny_argument(copysign(size, x), x);
}

__CW_MATH double cosh(double x) {
  const double rising = compensated::scaled_exp<double>({fabs(x), -0.0}, 1.0, -1);
  return rising + 0.25 / rising;
}

__CW_MATH double tanh(double x) {
  const Pair<double> growth = normalised(compensated::quarter_expm1(2.0 * at_most(fabs(x), 20.0)));
  return compensated::or_tiny_argument(copysign(quotient(growth, plus(growth, 0.5)), x), x);
}

// log(1 + excess), or log(2 * size) where the squares that make `excess` may overflow.
__CW_MATH double log_of_hyperbolic(double size, double excess) {
  const bool far = size > 0x1p60;
  return compensated::shifted_log1p(choose(far, size, excess), choose(far, 1.0, 0.0));
}

__CW_MATH double asinh(double x) {
  const double size = fabs(x);
  return copysign(log_of_hyperbolic(size, fma(size, size / (1.0 + sqrt(fma(x, x, 1.0))), size)), x);
}

__CW_MATH double acosh(double x) {
  const double above = x - 1.0;
  const double result = log_of_hyperbolic(x, above + sqrt(fma(above, above, 2.0 * above)));
  return choose(x < 1.0, double(not_a_number), result);
}

__CW_MATH double atanh(double x) {
  const double size = fabs(x);
  return copysign(0.5 * log1p(2.0 * size / (1.0 - size)), x);
}

}  // namespace __cw_math
