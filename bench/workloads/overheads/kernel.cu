// The benchmark defines OFFSET, so that it can make a source that no cache has seen.
#ifdef OFFSET
extern "C" __global__ void small(const float* x, float* y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = sqrtf(x[i]) + OFFSET;
}
#else
extern "C" __global__ void nothing() {}
#endif
