// Single instructions, and the helpers that the other maths functions are written in.
#pragma once

#define __CW_MATH inline __attribute__((always_inline))

namespace __cw_math {

inline constexpr float infinity = __builtin_inff();
inline constexpr float not_a_number = __builtin_nanf("");
inline constexpr float smallest_normal = 0x1p-126f;
inline constexpr unsigned sign_bit = 0x80000000u;

// A constant's `_rest` is what rounding it to a float left out.
inline constexpr float pi = 3.1415927f;
inline constexpr float pi_rest = -8.742278e-08f;
inline constexpr float ln2 = 0.6931472f;
inline constexpr float ln2_rest = -1.9046542e-09f;
inline constexpr float log2_e = 1.442695f;
inline constexpr float log2_e_rest = 1.925963e-08f;

// Adding this rounds to a whole number, and leaves that number in the sum's low bits.
inline constexpr float rounder = 0x1.8p23f;

__CW_MATH constexpr unsigned bits_of(float x) { return __builtin_bit_cast(unsigned, x); }
__CW_MATH constexpr float from_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }

__CW_MATH constexpr float fabs(float x) { return __builtin_fabsf(x); }
__CW_MATH constexpr float copysign(float x, float sign) { return __builtin_copysignf(x, sign); }
__CW_MATH constexpr float divide(float x, float y) { return x / y; }
__CW_MATH float fma(float x, float y, float z) { return __builtin_elementwise_fma(x, y, z); }
__CW_MATH float sqrt(float x) { return __builtin_elementwise_sqrt(x); }
__CW_MATH float floor(float x) { return __builtin_elementwise_floor(x); }
__CW_MATH float ceil(float x) { return __builtin_elementwise_ceil(x); }
__CW_MATH float trunc(float x) { return __builtin_elementwise_trunc(x); }
__CW_MATH float rint(float x) { return __builtin_elementwise_roundeven(x); }

// Clang branches for `?:`. With both sides computed first, the branch always folds to a select.
template <class T>
__CW_MATH constexpr T choose(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

// These keep a NaN, and cost one instruction a bound on x86 where fmin and fmax cost three.
__CW_MATH constexpr float at_least(float x, float low) { return low > x ? low : x; }
__CW_MATH constexpr float at_most(float x, float high) { return high < x ? high : x; }
__CW_MATH constexpr float within(float x, float low, float high) {
  return at_most(at_least(x, low), high);
}
__CW_MATH constexpr int within(int x, int low, int high) {
  return choose(x < low, low, choose(x > high, high, x));
}

// Negates x if the top bit of `sign` is set.
__CW_MATH float flip_sign(float x, unsigned sign) {
  return from_bits(bits_of(x) ^ (sign & sign_bit));
}

// Horner's rule, highest power first.
template <class... Floats>
__CW_MATH float polynomial(float x, float sum, Floats... lower) {
  ((sum = __builtin_elementwise_fma(sum, x, lower)), ...);
  return sum;
}

// x + x^3 * P(x^2)
template <class... Floats>
__CW_MATH float odd_polynomial(float x, Floats... coefficients) {
  const float square = x * x;
  return fma(x * square, polynomial(square, coefficients...), x);
}

// x * 2^n, rounded once, where the low bits of `biased` hold n + 254 and |n| <= 252. Two factors
// reach the subnormals and infinity, which one cannot.
__CW_MATH float times_power_of_two(float x, unsigned biased) {
  const unsigned first = (biased << 22) & 0x7f800000u;
  return x * from_bits(first) * from_bits((biased << 23) - first);
}

}  // namespace __cw_math
