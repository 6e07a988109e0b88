// Making and reading arrays in tests.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <vector>

#include "crosswarp/array.hpp"

namespace crosswarp::test {

template <class T>
Array array_of(std::initializer_list<T> values) {
  return Array::copy_of(values);
}

/// 0, 1, 2, ... in row-major order.
template <class T = float>
Array iota(Shape shape) {
  Array array = Array::empty(std::move(shape), dtype_of<T>());
  const std::span<T> elements = array.elements<T>();
  std::iota(elements.begin(), elements.end(), T{});
  return array;
}

/// The values in row-major order, converted to T, whatever the array's dtype and strides.
template <class T = float>
std::vector<T> values_of(const Array& array) {
  const Array converted = array.astype(dtype_of<T>());
  const std::span<const T> elements = converted.elements<const T>();
  return {elements.begin(), elements.end()};
}

/// Another view of an array's memory, which starts `offset` elements in and keeps it alive.
inline Array strided(const Array& base, Shape shape, Strides strides, std::int64_t offset = 0) {
  const auto element = static_cast<std::int64_t>(size_of(base.dtype()));
  return Array::view(static_cast<std::byte*>(base.data()) + offset * element, std::move(shape),
                     base.dtype(),
                     {.strides = std::move(strides),
                      .owner = std::make_shared<Array>(base),
                      .device = std::string(base.device())});
}

}  // namespace crosswarp::test
