// All of this holds under nvcc too.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class A, class B>
constexpr bool same = false;
template <class A>
constexpr bool same<A, A> = true;

#define LAYOUT(Type, size, alignment) \
  static_assert(sizeof(Type) == size && alignof(Type) == alignment)
#define GIVES(Type, ...) static_assert(same<decltype(__VA_ARGS__), Type>)

LAYOUT(char2, 2, 2);
LAYOUT(uchar3, 3, 1);
LAYOUT(uchar4, 4, 4);
LAYOUT(short3, 6, 2);
LAYOUT(ushort4, 8, 8);
LAYOUT(int2, 8, 8);
LAYOUT(float3, 12, 4);
LAYOUT(float4, 16, 16);
LAYOUT(longlong2, 16, 16);
LAYOUT(double3, 24, 8);
LAYOUT(double4, 32, 16);
LAYOUT(double4_32a, 32, 32);
LAYOUT(dim3, 12, 4);
LAYOUT(half, 2, 2);
LAYOUT(half2, 4, 4);
LAYOUT(nv_bfloat162, 4, 4);

// Names that programs define for themselves.
__device__ float4 operator+(float4 a, float4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
__device__ float2 fminf(float2 a, float2 b) {
  return make_float2(fminf(a.x, b.x), fminf(a.y, b.y));
}
__device__ float lerp(float a, float b, float t) { return a + t * (b - a); }
__device__ float clamp(float x, float low, float high) { return max(low, min(x, high)); }
__device__ float norm(float2 v) { return hypotf(v.x, v.y); }
__device__ float atomicMax(float* address, float value) { return *address = max(*address, value); }
__device__ long atomicAdd(long* address, long value) { return *address += value; }
__device__ float2 __shfl_xor_sync(unsigned, float2 value, int) { return value; }
constexpr float pi = 3, infinity = 4;

__global__ void nothing(half* h, volatile half* flag) {
  GIVES(float, sqrt(1.0f));
  GIVES(float, erfinv(1.0f));
  GIVES(float, pow(1.0f, 2.0f));
  GIVES(double, pow(1.0f, 2));
  GIVES(float, fma(1.0f, 1.0f, 1.0f));
  GIVES(float, abs(1.0f));
  GIVES(float, max(1.0f, 2.0f));
  GIVES(double, max(1.0f, 2.0));
  GIVES(double, pow(1.0f, 2.0));
  GIVES(double, sqrt(2));
  GIVES(double, pow(2, 3));
  GIVES(unsigned, min(1, threadIdx.x));
  GIVES(long long, abs(1ll));
  GIVES(int, __shfl_sync(~0u, short(1), 0));
  GIVES(const uint3, threadIdx);
  GIVES(const dim3, gridDim);
  GIVES(int, __hadd(1, 2));
  GIVES(half, *h * *h);
  GIVES(half, ::atomicAdd(h, 1.0f));
  GIVES(half2, __half2half2(*h) / __float2half2_rn(2));
  GIVES(nv_bfloat16, hexp(nv_bfloat16(*h)));

  __shared__ half2 pairs[2];
  const uint3 position = threadIdx;
  const dim3 size = blockDim, gridDim(size.x, 2);
  pairs[0] = {*h, 1};
  h[0] = position.x * gridDim.y;
  h[1] = 0.5;
  h[2] = __half_raw(pairs[0].y);
  *flag = h[0];
}
