#pragma once

#include <vector>

namespace crosswarp::kernel_lib {

/// A binary floating-point type whose values all fit in a float.
struct FloatFormat {
  const char* name;
  int digits;
  int max_exponent;

  /// The gap between neighbouring values around `x`.
  double ulp(double x) const;

  /// How far `got` is from `exact`, in ulp. Infinite if only one is NaN, or a zero's sign is wrong.
  double error(double got, double exact) const;

  /// For the 16-bit formats: every value, in the order of the bit patterns.
  std::vector<float> all_values() const;
};

inline constexpr FloatFormat float32{"float", 24, 127};
inline constexpr FloatFormat float16{"half", 11, 15};
inline constexpr FloatFormat bfloat16{"bfloat", 8, 127};

}  // namespace crosswarp::kernel_lib
