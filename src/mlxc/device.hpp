// MLX's devices and streams, and the Crosswarp device that each stands for.
#pragma once

#include <string>

#include "mlxc/boundary.hpp"

namespace crosswarp::mlxc {

struct alignas(8) Device {  // Aligned so that an atomic one needs no lock.
  mlx_device_type type = MLX_GPU;
  int index = 0;

  friend bool operator==(const Device&, const Device&) = default;
};

struct Stream {
  Device device;
  int index = 0;

  friend bool operator==(const Stream&, const Stream&) = default;
};

CROSSWARP_MLXC_HANDLE(mlx_device, Device);
CROSSWARP_MLXC_HANDLE(mlx_stream, Stream);

std::string device_text(Device device);

// Throws unless the device exists.
Device available(Device device);

// What the C++ API calls the device.
std::string crosswarp_name(Device device);

// `store`, for an operation that takes a stream and computes on the host whatever its device.
template <class Compute>
int store_on(const char* function, mlx_stream stream, mlx_array* result, Compute compute) {
  return store(function, result, [&] {
    value_of(stream, "the stream");
    return compute();
  });
}

}  // namespace crosswarp::mlxc
