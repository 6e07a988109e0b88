#include <cstdio>

struct Line {
  float slope;
  int offset;
};

struct Matrix {
  int width;
  float* elements;
};

struct Pair {
  Matrix left;
  const float* rows[2];
};

__constant__ float weights[2][3] = {{1, 2, 3}, {4}};
__constant__ Line line = {2, 1};
__device__ unsigned calls = 10;
__device__ float2 last;

__global__ void weigh(float* x) {
  x[threadIdx.x] = x[threadIdx.x] * weights[threadIdx.x / 3][threadIdx.x % 3] + line.offset;
  if (threadIdx.x == 0) last = make_float2(x[0], ++calls);
}

__global__ void add_bias(double* x, const double* bias, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += bias ? bias[i] : 100;
  if (count != nullptr) atomicAdd(count, 1);
}

__global__ void reverse(int* x, bool works) {
  extern __shared__ int staged[];
  if (!works) return;
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void apply(Line by, Matrix m, float shift) {
  if (threadIdx.x < m.width) m.elements[threadIdx.x] = threadIdx.x * by.slope + by.offset + shift;
}

__global__ void combine(Pair pair) {
  pair.left.elements[0] = pair.left.width * pair.rows[0][0] + pair.rows[1][0];
}

__global__ void say(const char* text, int number) { printf("%s %d\n", text, number); }

template <class T, int N>
__global__ void fill(T* x) {
  x[threadIdx.x] = N;
}
