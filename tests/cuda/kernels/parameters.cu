#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum class Colour : short { red, green };
struct Plain { char tag; double value; };
struct Nothing {};

__global__ void types(const double* a, half* b, __nv_bfloat16 c, float4* d, float3 e, dim3 f,
                      Colour g, bool h, half2* i, void* j, Plain k, Nothing, size_t,
                      const float rows[][3]) {
  *d = {};
}

struct Size { int width; };
struct Matrix : Size {
  bool negate;
  float* elements;
  struct { const float* terms[2]; double factor; } more;
};

__global__ void combine(char offset, Matrix m, const __grid_constant__ Plain fixed, Plain changed) {
  changed.value += threadIdx.x;
  const int at = threadIdx.x;
  if (at >= m.width) return;
  const float sum = (m.more.terms[0][at] + m.more.terms[1][at]) * m.more.factor;
  m.elements[at] = (m.negate ? -sum : sum) + offset + fixed.value + changed.value;
}

__global__ void launch_combine(float* out, const float* terms) {
  combine<<<1, dim3(4)>>>(100, {{3}, true, out, {{terms, terms + 1}, 2}}, {0, 10}, {0, 1000});
}

template <class... Values>
__global__ void store_sum(float* out, Values... values) { *out = (values + ...); }

__global__ void launch_in_order(float* x) {
  store_sum<<<1, 1>>>(x, 1, 0.5f, 0.25);
  cudaMemcpyAsync(x + 1, x, sizeof(float), cudaMemcpyDeviceToDevice);
  cudaMemsetAsync(x + 2, 0, sizeof(float));
}

__global__ void exchange(int* __restrict__ x, int* __restrict__ y) {
  const int before = x[63 - threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = threadIdx.x;
  __syncthreads();
  y[threadIdx.x] = x[63 - threadIdx.x] - before;
}

struct Idle { int value; __device__ Idle() {} };
__constant__ float weights[2][3] = {{1, 2, 3}};
__device__ __managed__ int total;
__device__ Idle idle;
namespace settings { __device__ double factor = 0.5; }
__constant__ const int fixed_table[] = {10, 20};
__device__ int* address = &total;

__global__ void accumulate(int* calls) {
  static int count = 100;
  *calls = ++count;
  total += weights[0][2] * settings::factor + fixed_table[idle.value];
}
