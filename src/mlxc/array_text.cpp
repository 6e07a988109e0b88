#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "mlxc/array_value.hpp"

namespace crosswarp::mlxc {
namespace {

constexpr std::string_view opening = "array(";
constexpr std::int64_t shown_at_each_end = 3;

std::string element_text(const Array& array, std::int64_t offset) {
  const Dtype dtype = array.dtype();
  const Array element =
      Array::view(static_cast<std::byte*>(array.data()) + offset * size_of(dtype), {}, dtype);
  const auto as = [&]<class T>(T) {
    return element.astype(dtype_of<T>()).template elements<T>()[0];
  };
  if (dtype == Dtype::bool_) return as(bool{}) ? "true" : "false";
  if (dtype == Dtype::uint64) return fmt::to_string(as(std::uint64_t{}));
  if (is_integer(dtype)) return fmt::to_string(as(std::int64_t{}));
  if (dtype != Dtype::complex64) return fmt::format("{:g}", as(double{}));
  const auto value = as(std::complex<float>{});
  return fmt::format("{:g}{}{:g}j", value.real(), value.imag() < 0 ? "" : "+", value.imag());
}

std::string axis_text(const Array& array, std::size_t axis, std::int64_t offset) {
  if (axis == array.ndim()) return element_text(array, offset);
  const std::int64_t length = array.shape()[axis];
  const std::string separator =
      axis + 1 == array.ndim() ? ", " : ",\n" + std::string(opening.size() + axis + 1, ' ');
  std::string text = "[";
  for (std::int64_t index = 0; index < length; ++index) {
    if (index > 0) text += separator;
    if (index == shown_at_each_end && length > 2 * shown_at_each_end) {
      text += "..." + separator;
      index = length - shown_at_each_end;
    }
    text += axis_text(array, axis + 1, offset + index * array.strides()[axis]);
  }
  return text + "]";
}

}  // namespace

std::string array_text(const Array& array) {
  return fmt::format("{}{}, dtype={})", opening, axis_text(array, 0, 0), name_of(array.dtype()));
}

}  // namespace crosswarp::mlxc
