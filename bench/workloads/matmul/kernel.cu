constexpr unsigned TILE = 16;

// n is a multiple of TILE.
extern "C" __global__ void matmul(const float* a, const float* b, float* c, unsigned n) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];
  unsigned tx = threadIdx.x, ty = threadIdx.y;
  unsigned column = blockIdx.x * blockDim.x + tx;
  unsigned row = blockIdx.y * blockDim.y + ty;
  float sum = 0.0f;
  for (unsigned start = 0; start < n; start += TILE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (unsigned k = 0; k < TILE; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
