// Takes whole multiples of pi, or of pi/2, off an angle.
#pragma once

#include "math/primitives.h"

namespace __cw_math {

enum class Period { half_turn, quarter_turn };

// The angle is n periods and `rest`; a `centred` reduction takes n + 1/2 periods instead.
struct ReducedAngle {
  float rest;
  unsigned parity;  // The top bit says whether n is odd.
};

// Past this, three floats do not hold enough digits of pi.
inline constexpr float largest_small_angle = 0x1p18f;

// Cody and Waite's reduction, for x >= 0.
template <Period period, bool centred>
__CW_MATH ReducedAngle reduce_small_angle(float x) {
  constexpr float size = period == Period::half_turn ? 1.0f : 0.5f;
  constexpr float inverse = 0.31830987f / size;
  const float biased = centred ? fma(x, inverse, -0.5f) + rounder : fma(x, inverse, rounder);
  const float n = centred ? biased - rounder + 0.5f : biased - rounder;
  const float rest = fma(n, size * 3.430249e-15f, fma(n, size * -pi_rest, fma(n, size * -pi, x)));
  return {rest, bits_of(biased) << 31};
}

// The fraction of x / (2 pi) in units of 2^-64, by Payne and Hanek's method: only the 96 digits of
// 1 / (2 pi) that x's exponent puts after the point matter. For a finite x >= 2^-9.
__CW_MATH unsigned long long fraction_of_turn(float x) {
  // 1 / (2 pi), with the point after 32 bits.
  constexpr unsigned long long digits0 = 0x0000000028be60dbull, digits1 = 0x9391054a7f09d5f4ull,
                               digits2 = 0x7d4d377036d8a566ull, digits3 = 0x4f10e4107f9458eaull;
  const unsigned start = (bits_of(x) >> 23) - (150 - 32);
  const bool in_first = start < 64, in_second = start < 128;
  const unsigned long long first = choose(in_first, digits0, choose(in_second, digits1, digits2));
  const unsigned long long second = choose(in_first, digits1, choose(in_second, digits2, digits3));
  const unsigned long long third = choose(in_first, digits2, digits3);
  const unsigned shift = start % 64;
  const unsigned long long high = first << shift | second >> 1 >> (63 - shift);
  const unsigned long long low = (second << shift | third >> 1 >> (63 - shift)) >> 32;
  const unsigned long long significand = (bits_of(x) & 0x007fffffu) | 0x00800000u;
  return significand * high + (significand * low >> 32);
}

template <Period period, bool centred>
__CW_MATH ReducedAngle reduce_large_angle(float x) {
  constexpr int doublings = period == Period::half_turn ? 1 : 2;
  constexpr float unit = 0x1p-23f / (1 << doublings);
  constexpr unsigned long long half_period = 1ull << (63 - doublings);
  const unsigned long long turn = fraction_of_turn(x) - (centred ? half_period : 0);
  // The signed fraction of a period, as 24 bits and 32 more: 32-bit conversions are single
  // instructions in every vector unit.
  const long long fraction = static_cast<long long>(turn << doublings);
  const float low = float(int(fraction >> 8));
  const float high = float(int(fraction >> 40) + int(unsigned(fraction >> 8) >> 31));
  const float rest = fma(high, unit * pi, fma(high, unit * pi_rest, low * (unit * 0x1p-32f * pi)));
  return {rest, unsigned((turn + half_period) >> (33 - doublings))};
}

// For x >= 0. Infinity gives NaN.
template <Period period, bool centred>
__CW_MATH ReducedAngle reduce_angle(float x) {
  ReducedAngle angle = reduce_small_angle<period, centred>(x);
  if (x > largest_small_angle) [[unlikely]] {
    angle = reduce_large_angle<period, centred>(x);
    angle.rest += x - x;
  }
  return angle;
}

}  // namespace __cw_math
