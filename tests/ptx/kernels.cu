// The reduction from before lanes could run apart.
extern "C" __global__ void __launch_bounds__(128, 4) volatile_sum(const int* x, int* total) {
  __shared__ int tile[64];
  const unsigned i = threadIdx.x;
  tile[i] = x[i];
  __syncthreads();
  if (i >= 32) return;
  volatile int* sums = tile;
  for (unsigned distance = 32; distance > 0; distance /= 2) sums[i] += sums[i + distance];
  if (i == 0) *total = sums[0];
}

extern "C" __global__ void copy_quads(const float* x, float* y) {
  reinterpret_cast<float4*>(y)[threadIdx.x] = reinterpret_cast<const float4*>(x)[threadIdx.x];
}
