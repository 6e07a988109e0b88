#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

#include "mlxc/array_value.hpp"
#include "mlxc/device.hpp"

using namespace crosswarp;
using namespace crosswarp::mlxc;

namespace {

std::int64_t arange_length(double start, double stop, double step) {
  if (!std::isfinite(start) || !std::isfinite(stop) || std::isnan(step) || step == 0) {
    throw LaunchError(fmt::format(
        "expected a finite start and stop and a step other than 0, but got {}, {} and {}", start,
        stop, step));
  }
  if (std::isinf(step)) return (step > 0 ? start < stop : start > stop) ? 1 : 0;
  const double length = std::max(std::ceil((stop - start) / step), 0.0);
  if (length > INT_MAX) {
    throw LaunchError(
        fmt::format("the range has {} elements, but an axis holds at most {}", length, INT_MAX));
  }
  return static_cast<std::int64_t>(length);
}

// The value's integer part, modulo 2^64.
std::uint64_t wrapped(double value) {
  const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::abs(value), 0x1p64));
  return value < 0 ? -magnitude : magnitude;
}

// As in MLX, the step is the difference between the first two elements once they have the dtype.
Array arange(double start, double stop, double step, Dtype dtype) {
  if (dtype == Dtype::bool_ || dtype == Dtype::complex64) {
    throw LaunchError(
        fmt::format("expected an integer or float dtype, but got {}", name_of(dtype)));
  }
  const std::int64_t length = arange_length(start, stop, step);
  const double second = length > 1 ? start + step : start;
  if (is_integer(dtype)) {
    const Array result = Array::empty({length}, Dtype::uint64);
    const std::uint64_t stride = wrapped(second) - wrapped(start);
    std::uint64_t next = wrapped(start);
    for (auto& value : result.elements<std::uint64_t>()) value = std::exchange(next, next + stride);
    return result.astype(dtype);
  }
  const double first = round_to(dtype, start);
  const double stride = round_to(dtype, round_to(dtype, second) - first);
  return generate_floats({length}, dtype, [&](std::size_t i) {
    return i == 0 ? first : first + static_cast<double>(i) * stride;
  });
}

Array reshape(const Array& array, std::span<const int> lengths) {
  Shape shape(lengths.begin(), lengths.end());
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown == shape.end()) return array.reshape(shape);
  std::int64_t rest = array.size();
  bool fits = std::ranges::count(shape, -1) == 1;
  for (const std::int64_t length : shape) {
    if (length == -1) continue;
    fits = fits && length > 0 && rest % length == 0;
    if (fits) rest /= length;
  }
  if (!fits || rest > INT_MAX) {
    throw LaunchError(
        fmt::format("cannot work out the -1 in the shape {} for an array of {} elements",
                    shape_text(shape), array.size()));
  }
  *unknown = rest;
  return array.reshape(shape);
}

Array transpose(const Array& array, std::span<const int> axes) {
  Shape shape;
  Strides strides;
  std::vector<bool> seen(array.ndim());
  for (const int given : axes) {
    const std::size_t axis = to_axis(given, array.ndim());
    seen[axis] = true;
    shape.push_back(array.shape()[axis]);
    strides.push_back(array.strides()[axis]);
  }
  if (axes.size() != array.ndim() || std::count(seen.begin(), seen.end(), false) != 0) {
    throw LaunchError(fmt::format("expected each of the array's {} axes once, but got ({})",
                                  array.ndim(), fmt::join(axes, ", ")));
  }
  return strided_view(array, std::move(shape), std::move(strides));
}

}  // namespace

int mlx_zeros(mlx_array* res, const int* shape, size_t shape_num, mlx_dtype dtype,
              const mlx_stream s) {
  return store_on(__func__, s, res,
                  [&] { return Array::zeros(to_shape(shape, shape_num), to_dtype(dtype)); });
}

int mlx_ones(mlx_array* res, const int* shape, size_t shape_num, mlx_dtype dtype,
             const mlx_stream s) {
  return store_on(__func__, s, res,
                  [&] { return Array::full(to_shape(shape, shape_num), 1, to_dtype(dtype)); });
}

int mlx_full(mlx_array* res, const int* shape, size_t shape_num, const mlx_array vals,
             mlx_dtype dtype, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    return broadcast_to(array_of(vals, "vals"), to_shape(shape, shape_num)).astype(to_dtype(dtype));
  });
}

int mlx_arange(mlx_array* res, double start, double stop, double step, mlx_dtype dtype,
               const mlx_stream s) {
  return store_on(__func__, s, res, [&] { return arange(start, stop, step, to_dtype(dtype)); });
}

int mlx_astype(mlx_array* res, const mlx_array a, mlx_dtype dtype, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    const Array& array = array_of(a, "a");
    return array.dtype() == to_dtype(dtype) ? array : array.astype(to_dtype(dtype));
  });
}

int mlx_reshape(mlx_array* res, const mlx_array a, const int* shape, size_t shape_num,
                const mlx_stream s) {
  return store_on(__func__, s, res,
                  [&] { return reshape(array_of(a, "a"), span_of(shape, shape_num, "shape")); });
}

int mlx_transpose(mlx_array* res, const mlx_array a, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    const Array& array = array_of(a, "a");
    std::vector<int> reversed(array.ndim());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return transpose(array, reversed);
  });
}

int mlx_transpose_axes(mlx_array* res, const mlx_array a, const int* axes, size_t axes_num,
                       const mlx_stream s) {
  return store_on(__func__, s, res,
                  [&] { return transpose(array_of(a, "a"), span_of(axes, axes_num, "axes")); });
}
