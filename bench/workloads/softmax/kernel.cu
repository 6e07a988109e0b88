__device__ float warp_max(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
  }
  return value;
}

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  return value;
}

// A block for each row. Its size is a multiple of 32.
extern "C" __global__ void softmax(const float* x, float* y, unsigned rows, unsigned columns) {
  __shared__ float maxima[32];
  __shared__ float sums[32];
  unsigned row = blockIdx.x, tid = threadIdx.x;
  unsigned lane = tid % 32, warp = tid / 32, warps = blockDim.x / 32;
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  float largest = -INFINITY;
  for (unsigned i = tid; i < columns; i += blockDim.x) largest = fmaxf(largest, x[i]);
  largest = warp_max(largest);
  if (lane == 0) maxima[warp] = largest;
  __syncthreads();
  largest = warp_max(lane < warps ? maxima[lane] : -INFINITY);

  float sum = 0.0f;
  for (unsigned i = tid; i < columns; i += blockDim.x) {
    float e = expf(x[i] - largest);
    y[i] = e;
    sum += e;
  }
  sum = warp_sum(sum);
  if (lane == 0) sums[warp] = sum;
  __syncthreads();
  float scale = 1.0f / warp_sum(lane < warps ? sums[lane] : 0.0f);

  for (unsigned i = tid; i < columns; i += blockDim.x) y[i] *= scale;
}
