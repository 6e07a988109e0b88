#include "mlxc/array_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace crosswarp::mlxc {
namespace {

// In the order of mlx_dtype.
constexpr std::array dtypes = {Dtype::bool_,    Dtype::uint8,    Dtype::uint16,  Dtype::uint32,
                               Dtype::uint64,   Dtype::int8,     Dtype::int16,   Dtype::int32,
                               Dtype::int64,    Dtype::float16,  Dtype::float32, Dtype::float64,
                               Dtype::bfloat16, Dtype::complex64};

double round_to_format(double value, int digits, int min_exponent, int max_exponent) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int last_place = std::max(std::ilogb(value), min_exponent) - (digits - 1);
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  if (std::abs(rounded) < std::ldexp(2.0, max_exponent)) return rounded;
  return std::copysign(std::numeric_limits<double>::infinity(), value);
}

}  // namespace

ArrayValue::ArrayValue(Array array) {
  std::vector<int> shape(array.shape().begin(), array.shape().end());
  std::vector<std::size_t> strides(array.strides().begin(), array.strides().end());
  shared_ = std::make_shared<const Shared>(
      Shared{std::move(array), std::move(shape), std::move(strides)});
}

Dtype to_dtype(int dtype) {
  if (dtype < 0 || dtype >= std::ssize(dtypes)) {
    throw LaunchError(fmt::format("{} is not an mlx_dtype", dtype));
  }
  return dtypes[dtype];
}

mlx_dtype to_mlx_dtype(Dtype dtype) {
  return static_cast<mlx_dtype>(std::ranges::find(dtypes, dtype) - dtypes.begin());
}

bool is_integer(Dtype dtype) {
  return to_mlx_dtype(dtype) >= MLX_UINT8 && to_mlx_dtype(dtype) <= MLX_INT64;
}

Shape to_shape(const int* shape, std::size_t ndim) {
  const auto lengths = span_of(shape, ndim, "shape");
  Shape result(lengths.begin(), lengths.end());
  if (std::ranges::any_of(lengths, [](int length) { return length < 0; })) {
    throw LaunchError(fmt::format("the shape {} has a negative length", shape_text(result)));
  }
  return result;
}

std::string shape_text(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

std::size_t to_axis(int axis, std::size_t ndim) {
  const auto count = static_cast<std::int64_t>(ndim);
  if (axis < -count || axis >= count) {
    throw LaunchError(fmt::format("there is no axis {} in an array with {} axes", axis, ndim));
  }
  return axis < 0 ? axis + count : axis;
}

Array strided_view(const Array& array, Shape shape, Strides strides) {
  return Array::view(array.data(), std::move(shape), array.dtype(),
                     {.strides = std::move(strides), .owner = std::make_shared<Array>(array)});
}

Array broadcast_to(const Array& array, const Shape& shape) {
  Strides strides(shape.size(), 0);
  bool fits = array.ndim() <= shape.size();
  for (std::size_t axis = 0; fits && axis < array.ndim(); ++axis) {
    if (array.shape()[axis] == 1) continue;
    const std::size_t target = shape.size() - array.ndim() + axis;
    strides[target] = array.strides()[axis];
    fits = array.shape()[axis] == shape[target];
  }
  if (!fits) {
    throw LaunchError(fmt::format("the shape {} cannot be broadcast to {}",
                                  shape_text(array.shape()), shape_text(shape)));
  }
  return strided_view(array, shape, std::move(strides));
}

double round_to(Dtype dtype, double value) {
  if (dtype == Dtype::float64) return value;
  if (dtype == Dtype::float16) return round_to_format(value, 11, -14, 15);
  if (dtype == Dtype::bfloat16) return round_to_format(value, 8, -126, 127);
  return static_cast<float>(value);
}

}  // namespace crosswarp::mlxc
