extern "C" __global__ void inverse_sqrt(const float* x, float* y, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 1.0f / sqrtf(x[i]);
}

extern "C" __global__ void grid_stride(const float* x, float* y, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    y[i] = 1.0f / sqrtf(x[i]);
  }
}
