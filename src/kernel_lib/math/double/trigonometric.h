// Trigonometric functions of doubles, and their inverses.
#pragma once

#include "math/compensated/trigonometric.h"

namespace __cw_math {

using DoubleAngle = compensated::Angle<double>;

// For |whole| < 2^51. Few vector units convert 64-bit integers.
__CW_MATH double small_integer_as_double(long long whole) {
  return with_bits<double>(bits_of(Format<double>::rounder) + whole) - Format<double>::rounder;
}

// Payne and Hanek's reduction: the significand times the 192 digits of 1 / (2 pi) that x's exponent
// puts after the point, in 32-bit limbs. For x >= 2^20.
__CW_MATH DoubleAngle reduce_large_double(double x) {
  using Wide = unsigned long long;
  const unsigned start = unsigned(bits_of(x) >> 52) - (1075 - 32);
  const Wide x_low = unsigned(bits_of(x)), x_high = (bits_of(x) >> 32 & 0xfffff) | 0x100000;
  Wide high = 0, low = 0, carry = 0;
  unsigned later_digits = turn_digits(start / 32 + 6);
#pragma nounroll
  for (int i = 5; i >= 0; --i) {
    const unsigned digits = turn_digits(start / 32 + i);
    const Wide limb = __builtin_elementwise_fshl(digits, later_digits, start);
    const Wide sum = x_low * limb + unsigned(carry);
    carry = (carry >> 32) + (sum >> 32) + x_high * limb;
    low = low >> 32 | high << 32;
    high = high >> 32 | sum << 32;
    later_digits = digits;
  }
  // The signed fraction of a right angle, in three pieces.
  const double first = small_integer_as_double(static_cast<long long>(high << 2) >> 23) * 0x1p-41;
  const double second = small_integer_as_double((high & 0x1fffff) << 21 | low >> 43) * 0x1p-83;
  const double third = small_integer_as_double(low << 21 >> 21) * 0x1p-126;
  const Pair<double> fraction = normalised(plus<double>({first, third}, second));
  const Pair<double> rest = times(fraction, pi_pair<double>());
  return {{rest.high * 0.5 + (x - x), rest.low * 0.5}, (high + (1ull << 61)) >> 62};
}

// For x >= 0. Infinity gives NaN.
__CW_MATH DoubleAngle reduce_double(double x) {
  const double biased = fma(x, 0.6366197723675814, Format<double>::rounder);
  const double n = biased - Format<double>::rounder;
  const Pair<double> rest_of_right_angle{6.123233995736766e-17, -1.4973849048591698e-33};
  const Pair<double> rest = plus(times(rest_of_right_angle, -n), fma(n, -1.5707963267948966, x));
  DoubleAngle angle{rest, bits_of(biased)};
  if (x > 0x1p30) [[unlikely]] {
    angle = reduce_large_double(x);
  }
  return angle;
}

__CW_MATH double sin(double x) {
  return flip_sign(compensated::sine(reduce_double(fabs(x)), 0), bits_of(x));
}
__CW_MATH double cos(double x) { return compensated::sine(reduce_double(fabs(x)), 1); }

__CW_MATH double tan(double x) {
  const DoubleAngle angle = reduce_double(fabs(x));
  const double size = quotient(normalised(compensated::unsigned_sine(angle, 0)),
                               normalised(compensated::unsigned_sine(angle, 1)));
  return flip_sign(size, bits_of(x) ^ angle.quadrant << 63);
}

__CW_MATH double sinpi(double x) { return compensated::sinpi(x); }
__CW_MATH double cospi(double x) { return compensated::cospi(x); }

// eighths * pi/4 + angle
__CW_MATH double plus_eighth_turns(Pair<double> angle, double eighths) {
  const Pair<double> pi = pi_pair<double>();
  return fma(eighths, pi.high / 4, angle.high + fma(eighths, pi.low / 4, angle.low));
}

// asin(x) for x in [0, 1/2], and acos(x) / 2 for larger x.
__CW_MATH Pair<double> folded_asin(double x) {
  const double square = choose(x <= 0.5, x * x, fma(x, -0.5, 0.5));
  const double sine = choose(x <= 0.5, x, sqrt(square));
  return {sine, sine * square * asin_tail(square)};
}

__CW_MATH double asin(double x) {
  const Pair<double> angle = folded_asin(fabs(x)), pi = pi_pair<double>();
  const double steep = fma(angle.high, -2.0, pi.high / 2) + fma(angle.low, -2.0, pi.low / 2);
  return copysign(choose(fabs(x) <= 0.5, rounded(angle), steep), x);
}

__CW_MATH double acos(double x) {
  const Pair<double> angle = folded_asin(fabs(x));
  const bool central = fabs(x) <= 0.5;
  const double factor = flip_sign(choose(central, -1.0, 2.0), bits_of(x));
  return plus_eighth_turns({angle.high * factor, angle.low * factor},
                           choose(central, 2.0, choose(x < 0.0, 4.0, 0.0)));
}

// The angle of a point, measured from the nearest axis or diagonal. For rise and run >= 0 that are
// not both zero or both huge.
__CW_MATH double angle_of(double rise, double run, bool mirrored) {
  const bool flat = rise + rise <= run, steep = run + run < rise;
  const double across = choose(flat, rise, choose(steep, -run, rise - run));
  const double along = choose(flat, run, choose(steep, rise, rise + run));
  const double eighths = choose(flat, 0.0, choose(steep, 2.0, 1.0));
  const double slope = choose(mirrored, -across, across) / along, square = slope * slope;
  return plus_eighth_turns({slope, slope * square * atan_tail(square)},
                           choose(mirrored, 4.0 - eighths, eighths));
}

__CW_MATH double atan(double x) { return copysign(angle_of(fabs(x), 1.0, false), x); }

__CW_MATH double atan2(double y, double x) {
  const double scale = choose(fabs(x) > 0x1p1000, 0.125, 1.0);
  // Equal sides cover 0 / 0 and infinity / infinity.
  const bool equal = fabs(y) == fabs(x);
  const double rise = choose(equal, choose(y == 0.0, 0.0, 1.0), fabs(y) * scale);
  return copysign(angle_of(rise, choose(equal, 1.0, fabs(x) * scale), has_sign_bit(x)), y);
}

}  // namespace __cw_math
