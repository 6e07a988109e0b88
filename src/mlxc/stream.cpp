#include <fmt/format.h>

#include <array>
#include <atomic>

#include "mlxc/array_value.hpp"
#include "mlxc/device.hpp"

using namespace crosswarp::mlxc;

namespace {

// Indexed by mlx_device_type. As in MLX on a Mac, the GPU's stream is the first.
std::array<std::atomic<int>, 2> default_stream_index = {1, 0};
std::atomic<int> next_stream_index = 2;

Stream default_stream(Device device) {
  return {available(device), default_stream_index[device.type]};
}

}  // namespace

mlx_stream mlx_stream_new() { return {}; }
int mlx_stream_free(mlx_stream stream) { return free_handle(stream); }

mlx_stream mlx_stream_new_device(mlx_device dev) {
  return create<mlx_stream>(
      __func__, [&] { return Stream{available(value_of(dev, "dev")), next_stream_index++}; });
}

mlx_stream mlx_default_cpu_stream_new() {
  return create<mlx_stream>(__func__, [] { return default_stream({MLX_CPU, 0}); });
}

mlx_stream mlx_default_gpu_stream_new() {
  return create<mlx_stream>(__func__, [] { return default_stream({MLX_GPU, 0}); });
}

int mlx_stream_set(mlx_stream* stream, const mlx_stream src) {
  return store(__func__, stream, [&] { return value_of(src, "src"); });
}

int mlx_stream_get_device(mlx_device* dev, mlx_stream stream) {
  return store(__func__, dev, [&] { return value_of(stream, "stream").device; });
}

int mlx_stream_get_index(int* index, mlx_stream stream) {
  return store(__func__, index, [&] { return value_of(stream, "stream").index; });
}

int mlx_stream_tostring(mlx_string* str, mlx_stream stream) {
  return store(__func__, str, [&] {
    const Stream& value = value_of(stream, "stream");
    return fmt::format("Stream({}, {})", device_text(value.device), value.index);
  });
}

bool mlx_stream_equal(mlx_stream lhs, mlx_stream rhs) {
  return result_of(__func__, [&] { return value_of(lhs, "lhs") == value_of(rhs, "rhs"); });
}

int mlx_get_default_stream(mlx_stream* stream, mlx_device dev) {
  return store(__func__, stream, [&] { return default_stream(value_of(dev, "dev")); });
}

int mlx_set_default_stream(mlx_stream stream) {
  return status_of(__func__, [&] {
    const Stream& value = value_of(stream, "stream");
    default_stream_index[value.device.type] = value.index;
  });
}

// Every call has finished when it returns, so these three have nothing to wait for.

int mlx_synchronize(mlx_stream stream) {
  return status_of(__func__, [&] { value_of(stream, "stream"); });
}

int mlx_eval(const mlx_vector_array outputs) {
  return status_of(__func__, [&] { value_of(outputs, "outputs"); });
}

int mlx_async_eval(const mlx_vector_array outputs) {
  return status_of(__func__, [&] { value_of(outputs, "outputs"); });
}
