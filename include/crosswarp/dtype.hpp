#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "crosswarp/export.hpp"

namespace crosswarp {

enum class Dtype : std::uint8_t {
  bool_,
  uint8,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  float16,
  float32,
  float64,
  bfloat16,
  complex64,
};

CROSSWARP_API std::size_t size_of(Dtype dtype);

/// NumPy's name, such as "float32" or "bool".
CROSSWARP_API std::string_view name_of(Dtype dtype);

/// The inverse of `name_of`. Throws LaunchError for any other text.
CROSSWARP_API Dtype dtype_named(std::string_view name);

/// The dtype of a C++ element type.
template <class T>
constexpr Dtype dtype_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, bool>) {
    return Dtype::bool_;
  } else if constexpr (std::is_same_v<U, float>) {
    return Dtype::float32;
  } else if constexpr (std::is_same_v<U, double>) {
    return Dtype::float64;
  } else if constexpr (std::is_same_v<U, std::complex<float>>) {
    return Dtype::complex64;
  } else {
    static_assert(std::is_integral_v<U> && sizeof(U) <= 8, "this type has no Crosswarp dtype");
    constexpr bool is_signed = std::is_signed_v<U>;
    if (sizeof(U) == 1) return is_signed ? Dtype::int8 : Dtype::uint8;
    if (sizeof(U) == 2) return is_signed ? Dtype::int16 : Dtype::uint16;
    if (sizeof(U) == 4) return is_signed ? Dtype::int32 : Dtype::uint32;
    return is_signed ? Dtype::int64 : Dtype::uint64;
  }
}

}  // namespace crosswarp
