extern "C" __global__ void scatter_add(const float* x, const unsigned* refs, float* bins,
                                       unsigned n, unsigned bin_count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned bin = refs[i];
  if (bin < bin_count) atomicAdd(&bins[bin], x[i]);
}
