// The runtime's descriptions of memory, and the copies that a kernel can put in a stream.
#pragma once

#include <cuda/rewriting.h>
#include <cuda/runtime/streams.h>

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
typedef unsigned long long CUtexObject, CUsurfObject;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};

namespace __cw {

// With a pointer for `From` it copies, and with a byte it fills.
template <class From>
__global__ void write_bytes(unsigned char* to, From from, size_t count) {
  const size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index >= count) return;
  if constexpr (__is_pointer(From)) {
    to[index] = from[index];
  } else {
    to[index] = from;
  }
}

template <class From>
__device__ cudaError_t write_in_stream(void* to, From from, size_t count, cudaStream_t stream) {
  constexpr unsigned group_size = 256;
  if (count == 0) return cudaSuccess;
  write_bytes<<<(count + group_size - 1) / group_size, group_size, 0, stream>>>(
      static_cast<unsigned char*>(to), from, count);
  return cudaPeekAtLastError();
}

}  // namespace __cw

template <class Byte = unsigned char>
__device__ cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count,
                                       cudaMemcpyKind = cudaMemcpyDefault,
                                       cudaStream_t stream = 0) {
  return __cw::write_in_stream(to, static_cast<const Byte*>(from), count, stream);
}

template <class Byte = unsigned char>
__device__ cudaError_t cudaMemsetAsync(void* to, int value, size_t count, cudaStream_t stream = 0) {
  return __cw::write_in_stream(to, static_cast<Byte>(value), count, stream);
}
