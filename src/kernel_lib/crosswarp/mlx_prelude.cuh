// What MLX puts in scope for the body of a custom CUDA kernel.
#pragma once

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/complex>

#define MAX_NDIM 10
#define WARP_SIZE 32

namespace mlx::core::cu {

using Shape = cuda::std::array<int32_t, MAX_NDIM>;
using Strides = cuda::std::array<int64_t, MAX_NDIM>;

template <class T>
using complex_t = cuda::std::complex<T>;
using complex64_t = complex_t<float>;
using complex128_t = complex_t<double>;

template <class T>
inline constexpr bool is_complex_v = false;
template <class T>
inline constexpr bool is_complex_v<complex_t<T>> = true;

// The order is by real part, then by imaginary part.
template <class T>
__device__ bool operator<(complex_t<T> a, complex_t<T> b) {
  return a.real() == b.real() ? a.imag() < b.imag() : a.real() < b.real();
}
template <class T>
__device__ bool operator>(complex_t<T> a, complex_t<T> b) {
  return b < a;
}
template <class T>
__device__ bool operator<=(complex_t<T> a, complex_t<T> b) {
  return !(b < a);
}
template <class T>
__device__ bool operator>=(complex_t<T> a, complex_t<T> b) {
  return !(a < b);
}

/// `max` and `min` are infinite where T has infinities.
template <class T>
struct Limits {
  __device__ static constexpr T finite_max() {
    if constexpr (__is_same(T, __half)) {
      return T(65504.0f);
    } else if constexpr (__is_same(T, __nv_bfloat16)) {
      return T(0x1.fep127f);
    } else {
      return cuda::std::numeric_limits<T>::max();
    }
  }
  __device__ static constexpr T finite_min() {
    if constexpr (__is_class(T)) {
      return T(-float(finite_max()));
    } else {
      return cuda::std::numeric_limits<T>::lowest();
    }
  }
  __device__ static constexpr T max() { return __is_integral(T) ? finite_max() : T(INFINITY); }
  __device__ static constexpr T min() { return __is_integral(T) ? finite_min() : T(-INFINITY); }
};
template <class T>
struct Limits<complex_t<T>> {
  __device__ static constexpr complex_t<T> max() { return {INFINITY, INFINITY}; }
  __device__ static constexpr complex_t<T> min() { return -max(); }
};

}  // namespace mlx::core::cu

#include <crosswarp/mlx_indexing.cuh>

// MLX compiles with NVRTC, and has it take a function with no annotation for a device function.
#pragma clang force_cuda_host_device begin
