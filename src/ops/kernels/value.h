// Conversions between the dtypes.
#pragma once

struct complex64_t;

namespace cw {

// Metal's own traits hold for vectors too.
template <class T>
constexpr constant bool is_scalar = metal::is_scalar_v<T> && metal::is_arithmetic_v<T>;

template <class T>
constexpr constant bool is_integer = metal::is_scalar_v<T> && metal::is_integral_v<T>;

template <class T>
constexpr constant bool is_real = metal::is_scalar_v<T> && metal::is_floating_point_v<T>;

template <class T>
constexpr constant bool is_complex = metal::is_same_v<T, complex64_t>;

template <class T>
constexpr constant bool is_short_float = metal::is_same_v<T, half> || metal::is_same_v<T, bfloat>;

template <class T>
constexpr constant bool is_number = is_scalar<T> || is_complex<T>;

/// As `Array::astype`.
template <class To, class From>
To convert(From value) {
  if constexpr (metal::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_complex<From>) {
    return metal::is_same_v<To, bool> ? convert<To>(bool(value)) : convert<To>(value.real);
  } else if constexpr (is_short_float<From>) {
    return To(float(value));
  } else {
    return To(value);
  }
}

/// What a formula returns, whatever the types in its `return` statements. If it `IsChecked`, its
/// dtype was inferred, and a fraction is never dropped in silence.
template <class T, bool IsChecked>
struct Value {
  template <class From>
  static constexpr constant bool needs_dtype_option =
      IsChecked && is_integer<T> && !is_integer<From>;

  template <class From, metal::enable_if_t<is_number<From> && !needs_dtype_option<From>, int> = 0>
  Value(From from) : value(convert<T>(from)) {
    // `~` of a bool gives -1 or -2, of which only the lowest bit is meant.
    if constexpr (IsChecked && metal::is_same_v<T, bool> && metal::is_same_v<From, int>) {
      value = (from > 0) | (from & 1);
    }
  }

  T value;
};

}  // namespace cw
