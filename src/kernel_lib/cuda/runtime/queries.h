// What a kernel can ask about its device, and about other kernels on it.
#pragma once

#include <cuda/runtime/errors.h>
#include <occupancy.h>

#define cudaOccupancyDefault 0

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel,
                                                          int block_size, size_t shared_bytes) {
  if (block_size <= 0) return cudaErrorInvalidValue;
  *blocks = __cw_groups_per_unit((const void*)kernel, block_size, shared_bytes);
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, block_size, shared_bytes);
}

template <class Kernel, class SharedBytesForSize>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* min_grid_size, int* block_size,
                                                           Kernel kernel,
                                                           SharedBytesForSize shared_bytes,
                                                           int limit = 0) {
  if (limit < 0) return cudaErrorInvalidValue;
  const __cw_best_size best = __cw_find_best_size((const void*)kernel, shared_bytes, limit);
  *min_grid_size = best.resident_groups;
  *block_size = best.group_size;
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size, Kernel kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      min_grid_size, block_size, kernel, [=](unsigned) { return shared_bytes; }, limit);
}

enum cudaDeviceAttr : int {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
};

// A kernel sees only the device that it runs on.
inline cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}
inline cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (device != 0) return cudaErrorInvalidDevice;
  if (attribute == cudaDevAttrMaxThreadsPerBlock) {
    *value = 1024;
  } else if (attribute == cudaDevAttrWarpSize) {
    *value = 32;
  } else if (attribute == cudaDevAttrMultiProcessorCount) {
    *value = __cw_residency(nullptr, __cw_units);
  } else if (attribute == cudaDevAttrMaxThreadsPerMultiProcessor) {
    *value = __cw_residency(nullptr, __cw_threads_per_unit);
  } else if (attribute == cudaDevAttrMaxSharedMemoryPerMultiprocessor) {
    *value = __cw_residency(nullptr, __cw_shared_bytes_per_unit);
  } else {
    return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}
