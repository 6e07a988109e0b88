// What an mlx_array holds, and the conversions between C's arguments and the C++ API's.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/error.hpp"
#include "mlxc/boundary.hpp"

namespace crosswarp::mlxc {

// An array with its shape and strides in C's types. Copies share them, so a pointer from
// mlx_array_shape stays valid for as long as any handle or list holds the array.
class ArrayValue {
 public:
  ArrayValue(Array array);

  const Array& array() const { return shared_->array; }
  const int* shape() const { return shared_->shape.data(); }
  const std::size_t* strides() const { return shared_->strides.data(); }

 private:
  struct Shared {
    Array array;
    std::vector<int> shape;
    std::vector<std::size_t> strides;
  };
  std::shared_ptr<const Shared> shared_;
};

CROSSWARP_MLXC_HANDLE(mlx_array, ArrayValue);
CROSSWARP_MLXC_HANDLE(mlx_vector_array, std::vector<ArrayValue>);

inline const Array& array_of(mlx_array handle, std::string_view parameter) {
  return value_of(handle, parameter).array();
}

// Takes an int, because C can pass values that the enumeration does not have.
Dtype to_dtype(int dtype);
mlx_dtype to_mlx_dtype(Dtype dtype);
bool is_integer(Dtype dtype);

// Refuses negative lengths.
Shape to_shape(const int* shape, std::size_t ndim);
std::string shape_text(const Shape& shape);

// The axis that `axis` names; a negative one counts from the last.
std::size_t to_axis(int axis, std::size_t ndim);

// Views that keep `array` alive.
Array strided_view(const Array& array, Shape shape, Strides strides);
Array broadcast_to(const Array& array, const Shape& shape);

// The nearest value of a floating-point dtype, ties to even.
double round_to(Dtype dtype, double value);

// An array of a real floating-point dtype whose element i is `element(i)`, rounded.
template <class Element>
Array generate_floats(const Shape& shape, Dtype dtype, Element element) {
  const auto fill = [&]<class T>(T) {
    Array result = Array::empty(shape, dtype_of<T>());
    std::size_t index = 0;
    for (T& value : result.elements<T>()) value = static_cast<T>(round_to(dtype, element(index++)));
    return result;
  };
  const Array result = dtype == Dtype::float64 ? fill(0.0) : fill(0.0F);
  return result.dtype() == dtype ? result : result.astype(dtype);
}

// As MLX prints an array.
std::string array_text(const Array& array);

}  // namespace crosswarp::mlxc
