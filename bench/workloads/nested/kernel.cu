// The same work as one launch, and as a child launch for each `width` elements.
extern "C" __global__ void flat(const float* x, float* y, unsigned children, unsigned width) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < children * width) y[i] = 1.0f / sqrtf(x[i]);
}

__global__ void child(const float* x, float* y) { y[threadIdx.x] = 1.0f / sqrtf(x[threadIdx.x]); }

// A block's children run one after another.
extern "C" __global__ void in_order(const float* x, float* y, unsigned children, unsigned width) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < children) child<<<1, width>>>(x + i * width, y + i * width);
}

extern "C" __global__ void unordered(const float* x, float* y, unsigned children, unsigned width) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < children) child<<<1, width, 0, cudaStreamFireAndForget>>>(x + i * width, y + i * width);
}
