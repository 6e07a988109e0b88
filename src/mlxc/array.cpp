// Making, setting and freeing arrays.
#include <fmt/format.h>

#include <algorithm>
#include <complex>

#include "mlxc/array_value.hpp"

using namespace crosswarp;
using namespace crosswarp::mlxc;

namespace {

Array view_of(const void* data, const int* shape, int dim, mlx_dtype dtype,
              std::shared_ptr<void> owner = {}) {
  if (dim < 0) throw LaunchError(fmt::format("dim is {}, but it counts the axes", dim));
  Shape lengths = to_shape(shape, dim);
  if (data == nullptr && std::ranges::count(lengths, 0) == 0) throw_null("data");
  return Array::view(const_cast<void*>(data), std::move(lengths), to_dtype(dtype),
                     {.owner = std::move(owner)});
}

template <class T>
Array scalar_array(T value) {
  return Array::view(&value, {}, dtype_of<T>()).copy();
}

template <class T>
mlx_array new_scalar(const char* function, T value) {
  return create<mlx_array>(function, [&] { return scalar_array(value); });
}

template <class T>
int set_scalar(const char* function, mlx_array* arr, T value) {
  return store(function, arr, [&] { return scalar_array(value); });
}

struct ManagedMemory {
  void* payload = nullptr;
  void (*dtor)(void*) = nullptr;

  ~ManagedMemory() {
    if (dtor != nullptr) dtor(payload);
  }
};

mlx_array new_managed(const char* function, void* data, const int* shape, int dim, mlx_dtype dtype,
                      void* payload, void (*dtor)(void*)) {
  return result_of(function, [&] {
    const auto memory = std::make_shared<ManagedMemory>();
    const auto handle = new_handle<mlx_array>(view_of(data, shape, dim, dtype, memory));
    // Last, so that a failure leaves the memory with the caller.
    memory->payload = payload;
    memory->dtor = dtor;
    return handle;
  });
}

}  // namespace

mlx_array mlx_array_new() { return {}; }
int mlx_array_free(mlx_array arr) { return free_handle(arr); }

int mlx_array_set(mlx_array* arr, const mlx_array src) {
  return store(__func__, arr, [&] { return value_of(src, "src"); });
}

mlx_array mlx_array_new_bool(bool val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_int(int val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_float32(float val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_float(float val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_float64(double val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_double(double val) { return new_scalar(__func__, val); }
mlx_array mlx_array_new_complex(float real_val, float imag_val) {
  return new_scalar(__func__, std::complex(real_val, imag_val));
}

int mlx_array_set_bool(mlx_array* arr, bool val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_int(mlx_array* arr, int val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_float32(mlx_array* arr, float val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_float(mlx_array* arr, float val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_float64(mlx_array* arr, double val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_double(mlx_array* arr, double val) { return set_scalar(__func__, arr, val); }
int mlx_array_set_complex(mlx_array* arr, float real_val, float imag_val) {
  return set_scalar(__func__, arr, std::complex(real_val, imag_val));
}

mlx_array mlx_array_new_data(const void* data, const int* shape, int dim, mlx_dtype dtype) {
  return create<mlx_array>(__func__, [&] { return view_of(data, shape, dim, dtype).copy(); });
}

int mlx_array_set_data(mlx_array* arr, const void* data, const int* shape, int dim,
                       mlx_dtype dtype) {
  return store(__func__, arr, [&] { return view_of(data, shape, dim, dtype).copy(); });
}

mlx_array mlx_array_new_data_managed(void* data, const int* shape, int dim, mlx_dtype dtype,
                                     void (*dtor)(void*)) {
  return new_managed(__func__, data, shape, dim, dtype, data, dtor);
}

mlx_array mlx_array_new_data_managed_payload(void* data, const int* shape, int dim, mlx_dtype dtype,
                                             void* payload, void (*dtor)(void*)) {
  return new_managed(__func__, data, shape, dim, dtype, payload, dtor);
}
