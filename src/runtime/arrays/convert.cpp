#include "runtime/arrays/convert.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "runtime/arrays/element_types.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp {
namespace {

template <class T>
constexpr bool is_complex = requires(T value) { value.imag(); };

template <class T>
constexpr bool is_float16 = requires(T value) { value.widened(); };

/// Exact up to 2^53. Above that, the bits that are dropped leave a mark in the lowest one kept, so
/// that rounding again to 16 bits still gives the nearest value.
template <std::integral T>
double to_double_rounding_to_odd(T value) {
  if constexpr (sizeof(T) < 8) {
    return value;
  } else {
    const bool negative = std::cmp_less(value, 0);
    std::uint64_t magnitude = negative ? -static_cast<std::uint64_t>(value) : value;
    if (magnitude >> 53 != 0 && (magnitude & 0x7ff) != 0)
      magnitude = (magnitude | 0x800) & ~0x7ffULL;
    return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
  }
}

/// The first number beyond the integer type. Unlike its maximum, a double holds it exactly.
template <std::integral T>
constexpr double end_of = 2.0 * static_cast<double>((std::numeric_limits<T>::max() >> 1) + 1);

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return convert<To>(value.byte != 0);
  } else if constexpr (is_float16<From>) {
    return convert<To>(value.widened());
  } else if constexpr (std::is_same_v<To, Bool>) {
    return Bool{value != From{}};
  } else if constexpr (is_complex<From> && is_complex<To>) {
    return To(value);
  } else if constexpr (is_complex<From>) {
    return convert<To>(value.real());
  } else if constexpr (is_complex<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (is_float16<To> && std::is_integral_v<From>) {
    return To::nearest(to_double_rounding_to_odd(value));
  } else if constexpr (is_float16<To>) {
    return To::nearest(value);
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= end_of<To>) return Limits::max();
    return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class To, class From>
bool fits(From value) {
  if constexpr (is_complex<To>) {
    const auto parts = static_cast<std::complex<double>>(value);
    return fits<float>(parts.real()) && fits<float>(parts.imag());
  } else if constexpr (is_complex<From>) {
    return value.imag() == 0 && fits<To>(value.real());
  } else if constexpr (std::is_same_v<From, bool>) {
    return true;
  } else if constexpr (std::is_same_v<To, Bool>) {
    return value == 0 || value == 1;
  } else if constexpr (!std::is_integral_v<To>) {
    return std::isinf(convert<double>(convert<To>(value))) == std::isinf(convert<double>(value));
  } else if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value);
  } else {
    return value == std::trunc(value) && value < end_of<To> &&
           value >= static_cast<double>(std::numeric_limits<To>::min());
  }
}

template <class T>
void store(void* elements, std::int64_t index, T value) {
  std::memcpy(static_cast<std::byte*>(elements) + index * sizeof(T), &value, sizeof(T));
}

template <class To, class From>
void convert_all(const std::byte* from, void* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, from + i * sizeof(From), sizeof(From));
    store(to, i, convert<To>(value));
  }
}

template <class T>
void fill_all(void* to, std::int64_t count, T value) {
  for (std::int64_t i = 0; i < count; ++i) store(to, i, value);
}

}  // namespace

void convert_elements(const void* from, Dtype from_dtype, void* to, Dtype to_dtype,
                      std::int64_t count) {
  const platform::DefaultFloatMode float_mode;
  with_element_type(from_dtype, [&]<class From>(From) {
    with_element_type(to_dtype, [&]<class To>(To) {
      convert_all<To, From>(static_cast<const std::byte*>(from), to, count);
    });
  });
}

void fill_elements(void* to, Dtype dtype, std::int64_t count, const Scalar& value) {
  const platform::DefaultFloatMode float_mode;
  with_element_type(dtype, [&]<class To>(To) {
    fill_all(to, count, std::visit([](auto from) { return convert<To>(from); }, value.value()));
  });
}

bool store_if_fits(void* to, Dtype dtype, const Scalar& value) {
  const platform::DefaultFloatMode float_mode;
  return with_element_type(dtype, [&]<class To>(To) {
    const auto store_and_check = [&](auto from) {
      store(to, 0, convert<To>(from));
      return fits<To>(from);
    };
    return std::visit(store_and_check, value.value());
  });
}

std::string to_string(const Scalar& value) {
  const auto format = []<class T>(T number) {
    if constexpr (is_complex<T>) {
      return fmt::format("{}{:+}i", number.real(), number.imag());
    } else {
      return fmt::to_string(number);
    }
  };
  return std::visit(format, value.value());
}

std::string describe_range(Dtype dtype) {
  return with_element_type(dtype, [&]<class T>(T) -> std::string {
    if constexpr (std::is_same_v<T, Bool>) {
      return "true, false, 1 or 0";
    } else if constexpr (std::is_integral_v<T>) {
      return fmt::format("a whole number from {} to {}", +std::numeric_limits<T>::min(),
                         +std::numeric_limits<T>::max());
    } else {
      return fmt::format("a number within the range of {}", name_of(dtype));
    }
  });
}

}  // namespace crosswarp
