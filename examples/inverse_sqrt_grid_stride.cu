// scale = 1 / sqrt(scale) as a grid-stride loop, so that any number of threads covers the array.
__global__ void inverse_sqrt(float* scale, unsigned n) {
  unsigned threads = gridDim.x * blockDim.x;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += threads) {
    scale[i] = 1 / sqrtf(scale[i]);
  }
}
