// The gamma function and its logarithm. A float is computed as a double.
#pragma once

#include "math/double/elementary.h"
#include "math/double/trigonometric.h"

namespace __cw_math {

struct LogGamma {
  Pair<double> log;  // Of the magnitude.
  double sign;       // Only its sign counts, but it is zero at a pole.
};

__CW_MATH Pair<double> log_of_pair(Pair<double> x) {
  const Pair<double> log = fine_log_pair(fabs(x.high));
  return {log.high, log.low + x.low / x.high};
}

// Stirling's series, from 10 up. Smaller arguments climb there by gamma(x + 1) = x gamma(x), and
// those far below zero are reflected.
__CW_MATH LogGamma log_gamma(double x) {
  const bool reflected = x <= -10.0;
  Pair<double> z = choose_pair<double>(reflected, exact_sum(1.0, -x), {x, 0.0});
  Pair<double> divisor{1.0, 0.0};
  while (z.high < 10.0) {
    divisor = times(divisor, z);
    z = normalised(plus(z, 1.0));
  }
  double sign = divisor.high;
  if (reflected) {
    sign = sinpi(x);
    divisor.high = pi_pair<double>().high / sign;
  }
  const double inverse = 1.0 / z.high;
  // log(2 pi) / 2 - 1/2
  const Pair<double> offset{0.4189385332046727, 1.672820965038543e-17};
  Pair<double> log = times(plus(z, -0.5), plus(log_of_pair(z), -1.0));
  log = plus(plus(log, offset), inverse * stirling_tail(inverse * inverse));
  log = normalised(plus(log, negated(log_of_pair(divisor))));
  return {choose_pair(reflected, negated(log), log), sign};
}

__CW_MATH double lgamma(double x) {
  const LogGamma gamma = log_gamma(x);
  // An overflow leaves a NaN in a pair.
  const bool is_infinite = (gamma.sign == 0.0) | is_nan(gamma.log.high);
  double result = choose(is_infinite, double(infinity), gamma.log.high);
  if (fabs(x - 1.0) < 0.125) result = (x - 1.0) * lgamma_near_one(x - 1.0) + 0.0;
  if (fabs(x - 2.0) < 0.125) result = (x - 2.0) * lgamma_near_two(x - 2.0);
  return choose(is_nan(x), x, result);
}

__CW_MATH double tgamma(double x) {
  const LogGamma gamma = log_gamma(at_most(x, 200.0));
  const double result = copysign(compensated::scaled_exp(gamma.log, 1.0), gamma.sign);
  return choose(gamma.sign == 0.0, choose(x == 0.0, 1.0 / x, double(not_a_number)), result);
}

__CW_MATH float lgamma(float x) { return float(lgamma(double(x))); }
__CW_MATH float tgamma(float x) { return float(tgamma(double(x))); }

}  // namespace __cw_math
