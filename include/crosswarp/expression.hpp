// Operators and maths functions on arrays, which build one fused kernel.
#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string_view>

#include "crosswarp/export.hpp"
#include "crosswarp/operations.hpp"

namespace crosswarp {

/// A computation that has not run. It holds its arrays, and reads them at each `eval`.
/// Every step has the shape, dtype and value that it has in NumPy.
class CROSSWARP_API Expression {
 public:
  Expression(const Array& array);
  Expression(Scalar number);
  template <std::convertible_to<Scalar> T>
  Expression(T number) : Expression(Scalar(number)) {}

  /// A step by its name in docs/arrays.md, such as "add" or "sqrt". Throws LaunchError if there is
  /// none, or if the arguments' shapes or dtypes do not suit it.
  static Expression call(std::string_view function, std::span<const Expression> arguments);
  static Expression call(std::string_view function, std::initializer_list<Expression> arguments) {
    return call(function, std::span(arguments.begin(), arguments.size()));
  }

  const Shape& shape() const;
  Dtype dtype() const;

  /// Converts as `Array::astype` does.
  Expression astype(Dtype dtype) const;

  Array eval(const MapOptions& options = {}) const;
  Array reduce(Reduction reduction, const ReduceOptions& options = {}) const;

  struct Node;
  explicit Expression(std::shared_ptr<Node> node);

 private:
  std::shared_ptr<Node> node_;
};

#define CROSSWARP_UNARY(name, function) \
  inline Expression name(const Expression& x) { return Expression::call(#function, {x}); }
#define CROSSWARP_BINARY(name, function)                             \
  inline Expression name(const Expression& x, const Expression& y) { \
    return Expression::call(#function, {x, y});                      \
  }

CROSSWARP_UNARY(operator-, negative)
CROSSWARP_UNARY(operator~, invert)
CROSSWARP_BINARY(operator+, add)
CROSSWARP_BINARY(operator-, subtract)
CROSSWARP_BINARY(operator*, multiply)
CROSSWARP_BINARY(operator/, true_divide)
CROSSWARP_BINARY(operator%, mod)
CROSSWARP_BINARY(operator&, bitwise_and)
CROSSWARP_BINARY(operator|, bitwise_or)
CROSSWARP_BINARY(operator^, bitwise_xor)
CROSSWARP_BINARY(operator<<, left_shift)
CROSSWARP_BINARY(operator>>, right_shift)
CROSSWARP_BINARY(operator<, less)
CROSSWARP_BINARY(operator<=, less_equal)
CROSSWARP_BINARY(operator>, greater)
CROSSWARP_BINARY(operator>=, greater_equal)
CROSSWARP_BINARY(operator==, equal)
CROSSWARP_BINARY(operator!=, not_equal)

#define CROSSWARP_OF_ONE(name) CROSSWARP_UNARY(name, name)
#define CROSSWARP_OF_TWO(name) CROSSWARP_BINARY(name, name)

// clang-format off
CROSSWARP_OF_ONE(abs) CROSSWARP_OF_ONE(arccos) CROSSWARP_OF_ONE(arccosh)
CROSSWARP_OF_ONE(arcsin) CROSSWARP_OF_ONE(arcsinh) CROSSWARP_OF_ONE(arctan)
CROSSWARP_OF_ONE(arctanh) CROSSWARP_OF_ONE(cbrt) CROSSWARP_OF_ONE(ceil)
CROSSWARP_OF_ONE(conj) CROSSWARP_OF_ONE(cos) CROSSWARP_OF_ONE(cosh)
CROSSWARP_OF_ONE(degrees) CROSSWARP_OF_ONE(erf) CROSSWARP_OF_ONE(erfc)
CROSSWARP_OF_ONE(exp) CROSSWARP_OF_ONE(exp2) CROSSWARP_OF_ONE(expm1)
CROSSWARP_OF_ONE(floor) CROSSWARP_OF_ONE(imag) CROSSWARP_OF_ONE(isfinite)
CROSSWARP_OF_ONE(isinf) CROSSWARP_OF_ONE(isnan) CROSSWARP_OF_ONE(log)
CROSSWARP_OF_ONE(log10) CROSSWARP_OF_ONE(log1p) CROSSWARP_OF_ONE(log2)
CROSSWARP_OF_ONE(radians) CROSSWARP_OF_ONE(real) CROSSWARP_OF_ONE(rint)
CROSSWARP_OF_ONE(rsqrt) CROSSWARP_OF_ONE(sigmoid) CROSSWARP_OF_ONE(sign)
CROSSWARP_OF_ONE(signbit) CROSSWARP_OF_ONE(sin) CROSSWARP_OF_ONE(sinh)
CROSSWARP_OF_ONE(sqrt) CROSSWARP_OF_ONE(square) CROSSWARP_OF_ONE(tan)
CROSSWARP_OF_ONE(tanh) CROSSWARP_OF_ONE(trunc)
CROSSWARP_OF_TWO(arctan2) CROSSWARP_OF_TWO(copysign) CROSSWARP_OF_TWO(floor_divide)
CROSSWARP_OF_TWO(hypot) CROSSWARP_OF_TWO(logaddexp) CROSSWARP_OF_TWO(maximum)
CROSSWARP_OF_TWO(minimum) CROSSWARP_OF_TWO(power)

#undef CROSSWARP_OF_TWO
#undef CROSSWARP_OF_ONE
#undef CROSSWARP_BINARY
#undef CROSSWARP_UNARY

inline Expression clip(const Expression& x, const Expression& low, const Expression& high) {
  return Expression::call("clip", {x, low, high});
}
// clang-format on

inline Expression where(const Expression& condition, const Expression& x, const Expression& y) {
  return Expression::call("where", {condition, x, y});
}

}  // namespace crosswarp
