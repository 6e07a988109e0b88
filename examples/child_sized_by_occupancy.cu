// Launch `parent` with one thread. It asks what fills the device, and launches just that.
__global__ void inverse_sqrt(float* scale, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    scale[i] = 1 / sqrtf(scale[i]);
  }
}

// `chosen` gets the number of blocks, and their size.
__global__ void parent(float* scale, int n, int* chosen) {
  int blocks = 0;
  int block_size = 0;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &block_size, inverse_sqrt);
  blocks = min(blocks, (n + block_size - 1) / block_size);
  chosen[0] = blocks;
  chosen[1] = block_size;
  if (blocks > 0) inverse_sqrt<<<blocks, block_size>>>(scale, n);
}
