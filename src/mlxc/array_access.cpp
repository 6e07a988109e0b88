// Reading an array's description and elements.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "mlxc/array_value.hpp"

using namespace crosswarp;
using namespace crosswarp::mlxc;

namespace {

// mlx-c reinterprets whatever is there. Programs rely on that for bits, and for nothing else.
void check_readable_as(const Array& array, Dtype wanted, bool bytes_allowed) {
  const bool gives_bits =
      size_of(wanted) == size_of(array.dtype()) || (bytes_allowed && size_of(wanted) == 1);
  if (wanted == array.dtype() || (is_integer(wanted) && gives_bits)) return;
  throw LaunchError(fmt::format("the array holds {}, not {}; convert it with mlx_astype",
                                name_of(array.dtype()), name_of(wanted)));
}

template <class T>
int read_item(const char* function, T* res, mlx_array arr, Dtype dtype) {
  return status_of(function, [&] {
    const Array& array = array_of(arr, "arr");
    if (array.size() != 1) {
      throw LaunchError(fmt::format("expected an array with 1 element, but its shape is {}",
                                    shape_text(array.shape())));
    }
    check_readable_as(array, dtype, false);
    std::memcpy(&pointee(res, "res"), array.data(), sizeof(T));
  });
}

const void* read_data(const char* function, mlx_array arr, Dtype dtype) {
  return result_of(function, [&] {
    const Array& array = array_of(arr, "arr");
    check_readable_as(array, dtype, true);
    return array.data();
  });
}

std::vector<std::size_t> axes_of(const Array& array) {
  std::vector<std::size_t> axes(array.ndim());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Whether the elements have no gaps when `axes` are taken fastest first.
bool is_dense(const Array& array, const std::vector<std::size_t>& axes) {
  if (array.size() == 0) return true;
  std::int64_t expected = 1;
  for (const std::size_t axis : axes) {
    if (array.shape()[axis] != 1 && array.strides()[axis] != expected) return false;
    expected *= array.shape()[axis];
  }
  return true;
}

int check_handle(const char* function, mlx_array arr) {
  return status_of(function, [&] { value_of(arr, "arr"); });
}

}  // namespace

size_t mlx_dtype_size(mlx_dtype dtype) {
  return result_of(__func__, [&] { return size_of(to_dtype(dtype)); });
}

mlx_dtype mlx_array_dtype(const mlx_array arr) {
  return result_of(__func__, [&] { return to_mlx_dtype(array_of(arr, "arr").dtype()); });
}

size_t mlx_array_itemsize(const mlx_array arr) {
  return result_of(__func__, [&] { return size_of(array_of(arr, "arr").dtype()); });
}

size_t mlx_array_size(const mlx_array arr) {
  return result_of(__func__, [&] { return array_of(arr, "arr").size(); });
}

size_t mlx_array_nbytes(const mlx_array arr) {
  return result_of(__func__, [&] { return array_of(arr, "arr").nbytes(); });
}

size_t mlx_array_ndim(const mlx_array arr) {
  return result_of(__func__, [&] { return array_of(arr, "arr").ndim(); });
}

const int* mlx_array_shape(const mlx_array arr) {
  return result_of(__func__, [&] { return value_of(arr, "arr").shape(); });
}

const size_t* mlx_array_strides(const mlx_array arr) {
  return result_of(__func__, [&] { return value_of(arr, "arr").strides(); });
}

int mlx_array_dim(const mlx_array arr, int dim) {
  return result_of(__func__, [&] {
    const ArrayValue& value = value_of(arr, "arr");
    return value.shape()[to_axis(dim, value.array().ndim())];
  });
}

int mlx_array_tostring(mlx_string* str, const mlx_array arr) {
  return store(__func__, str, [&] { return array_text(array_of(arr, "arr")); });
}

int mlx_array_eval(mlx_array arr) { return check_handle(__func__, arr); }

// NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type.
#define CROSSWARP_MLXC_ACCESSORS(suffix, Type, dtype)                        \
  int mlx_array_item_##suffix(Type* res, const mlx_array arr) {              \
    return read_item(__func__, res, arr, Dtype::dtype);                      \
  }                                                                          \
  const Type* mlx_array_data_##suffix(const mlx_array arr) {                 \
    return static_cast<const Type*>(read_data(__func__, arr, Dtype::dtype)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

CROSSWARP_MLXC_ACCESSORS(bool, bool, bool_)
CROSSWARP_MLXC_ACCESSORS(uint8, uint8_t, uint8)
CROSSWARP_MLXC_ACCESSORS(uint16, uint16_t, uint16)
CROSSWARP_MLXC_ACCESSORS(uint32, uint32_t, uint32)
CROSSWARP_MLXC_ACCESSORS(uint64, uint64_t, uint64)
CROSSWARP_MLXC_ACCESSORS(int8, int8_t, int8)
CROSSWARP_MLXC_ACCESSORS(int16, int16_t, int16)
CROSSWARP_MLXC_ACCESSORS(int32, int32_t, int32)
CROSSWARP_MLXC_ACCESSORS(int64, int64_t, int64)
CROSSWARP_MLXC_ACCESSORS(float32, float, float32)
CROSSWARP_MLXC_ACCESSORS(float64, double, float64)
CROSSWARP_MLXC_ACCESSORS(complex64, mlx_complex64_t, complex64)
#ifdef HAS_FLOAT16
CROSSWARP_MLXC_ACCESSORS(float16, float16_t, float16)
#endif
#ifdef HAS_BFLOAT16
CROSSWARP_MLXC_ACCESSORS(bfloat16, bfloat16_t, bfloat16)
#endif

// mlx-c chose the names.
int _mlx_array_wait(const mlx_array arr) { return check_handle(__func__, arr); }

int _mlx_array_is_available(bool* res, const mlx_array arr) {
  return store(__func__, res, [&] {
    value_of(arr, "arr");
    return true;
  });
}

int _mlx_array_is_contiguous(bool* res, const mlx_array arr) {
  return store(__func__, res, [&] {
    const Array& array = array_of(arr, "arr");
    auto axes = axes_of(array);
    std::ranges::sort(axes, {}, [&](std::size_t axis) { return array.strides()[axis]; });
    return is_dense(array, axes);
  });
}

int _mlx_array_is_row_contiguous(bool* res, const mlx_array arr) {
  return store(__func__, res, [&] { return array_of(arr, "arr").is_row_contiguous(); });
}

int _mlx_array_is_col_contiguous(bool* res, const mlx_array arr) {
  return store(__func__, res, [&] {
    const Array& array = array_of(arr, "arr");
    return is_dense(array, axes_of(array));
  });
}
