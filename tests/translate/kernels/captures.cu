// The user's names must not capture the calls that a translation writes, nor Metal's the user's.
#include "../../cuda/kernels/check.cuh"

#define fabs(x) (100 + (x))
#define TWICE_FABS(x) (2 * fabs(x))
#define popcount 7
#define thread 5
#define uchar short
#define M_PI_F 3

__device__ int fetch(const int* from) { return *from; }

CHECKS(macros) {
  const uchar wide = 300 * one;
  const int own = thread;
  CHECK(fabsf(-one) == 1 && fabs(-one) == 99 && TWICE_FABS(one) == 202);
  CHECK(__popc(3 * one) == 2 && popcount == 7 && fetch(&own) == 5 && wide == 300);
  CHECK(float(M_PI) > 3.14f && M_PI_F == 3);
}

__device__ int hypot(int a, int b, int c = 0) { return a + b + c; }
__device__ float rint(float x, float offset = 100) { return x + offset; }
namespace {
__device__ float mix(float a, float b, int) { return a + b; }
}
namespace own {
__device__ float log1p(float x) { return 1 + log1pf(x); }
__device__ float saturate(long x) { return x; }
}  // namespace own
using own::saturate;

CHECKS(functions_and_variables) {
  const float erf = 2, simd_shuffle_xor = 3, threadgroup_barrier = 4;
  __syncthreads();
  CHECK(hypotf(3 * one, 4) == 5 && rintf(1.25f * one) == 1 && hypot(one, 2, 3) == 6);
  CHECK(own::log1p(one - 1) == 1 && erff(one - 1) + erf == 2 && rint(1, 2) == 3);
  CHECK(mix(1.0f, 2.0f, 0.0f) == 3 && saturate(5.0f * one) == 5);
  CHECK(__shfl_xor_sync(~0u, simd_shuffle_xor + threadgroup_barrier, 1) == 7);
}
