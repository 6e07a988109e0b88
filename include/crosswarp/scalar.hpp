#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>
#include <variant>

namespace crosswarp {

/// A number with no dtype yet. It takes the type of the parameter or array that it is given to.
class Scalar {
 public:
  using Value = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

  template <class T>
    requires std::is_arithmetic_v<T>
  Scalar(T number) : value_(widen(number)) {}

  template <class T>
  Scalar(std::complex<T> number) : value_(std::complex<double>(number)) {}

  const Value& value() const { return value_; }

 private:
  template <class T>
  static Value widen(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      return number;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<double>(number);
    } else if constexpr (std::is_signed_v<T>) {
      return static_cast<std::int64_t>(number);
    } else {
      return static_cast<std::uint64_t>(number);
    }
  }

  Value value_;
};

}  // namespace crosswarp
