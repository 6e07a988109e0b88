// The pipeline primitives. A copy is done when the call returns.
#pragma once

// CUDA requires both addresses to be aligned to the size, which is 4, 8 or 16.
__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                               size_t zeros = 0) {
  __cw::copy_together<4>(0, 1, to, from, bytes - zeros);
  for (size_t i = bytes - zeros; i < bytes; ++i) static_cast<char*>(to)[i] = 0;
}
__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
