// A C++ type for each dtype.
#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>

#include "crosswarp/dtype.hpp"

namespace crosswarp {

/// Any byte but 0 is true, so that foreign memory cannot hold an invalid one.
struct Bool {
  std::uint8_t byte;
};

template <int ExponentBits>
struct Float16 {
  static constexpr int fraction_bits = 15 - ExponentBits;
  static constexpr int top_exponent = (1 << ExponentBits) - 1;
  static constexpr int bias = top_exponent / 2;
  static constexpr std::uint32_t infinity = top_exponent << fraction_bits;

  /// Rounds once, to nearest, with ties to even.
  static Float16 nearest(double value) {
    const auto all = std::bit_cast<std::uint64_t>(value);
    const auto with_sign = [&](std::uint64_t magnitude) {
      return Float16{static_cast<std::uint16_t>((all >> 48 & 0x8000) | magnitude)};
    };
    if (value != value) return with_sign(infinity | 1U << (fraction_bits - 1));
    const int exponent = static_cast<int>(all >> 52 & 0x7ff) - 1023 + bias;
    if (exponent >= top_exponent) return with_sign(infinity);
    const int dropped = 52 - fraction_bits + std::max(0, 1 - exponent);
    if (dropped > 53) return with_sign(0);
    const std::uint64_t significand = (all & ((1ULL << 52) - 1)) | 1ULL << 52;
    const std::uint64_t nudge = (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    // The leading 1, and a carry out of the fraction, add to the exponent.
    const std::uint64_t base = static_cast<std::uint64_t>(std::max(exponent, 1) - 1);
    return with_sign((base << fraction_bits) + ((significand + nudge) >> dropped));
  }

  float widened() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t shifted = magnitude << (23 - fraction_bits);
    constexpr auto rebias = std::bit_cast<float>(std::uint32_t{254 - bias} << 23);
    const float value = magnitude >= infinity ? std::bit_cast<float>(shifted | 0x7f80'0000U)
                                              : std::bit_cast<float>(shifted) * rebias;
    return (bits & 0x8000U) != 0 ? -value : value;
  }

  std::uint16_t bits;
};

using Half = Float16<5>;
using Bfloat = Float16<8>;

[[noreturn]] void refuse_dtype(Dtype dtype);

/// Calls `use` with a value of the dtype's C++ type.
template <class Use>
auto with_element_type(Dtype dtype, const Use& use) {
  // clang-format off
  switch (dtype) {
    case Dtype::bool_: return use(Bool{});
    case Dtype::uint8: return use(std::uint8_t{});
    case Dtype::uint16: return use(std::uint16_t{});
    case Dtype::uint32: return use(std::uint32_t{});
    case Dtype::uint64: return use(std::uint64_t{});
    case Dtype::int8: return use(std::int8_t{});
    case Dtype::int16: return use(std::int16_t{});
    case Dtype::int32: return use(std::int32_t{});
    case Dtype::int64: return use(std::int64_t{});
    case Dtype::float16: return use(Half{});
    case Dtype::float32: return use(float{});
    case Dtype::float64: return use(double{});
    case Dtype::bfloat16: return use(Bfloat{});
    case Dtype::complex64: return use(std::complex<float>{});
  }
  // clang-format on
  refuse_dtype(dtype);
}

}  // namespace crosswarp
