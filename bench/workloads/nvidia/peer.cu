// Built by nvcc into a library, with a workload's source as SOURCE and one of its kernels as KERNEL.
#include SOURCE

extern "C" int launch_kernel(const unsigned* grid, const unsigned* block, void** arguments,
                             cudaStream_t stream) {
#ifdef __CUDACC_RDC__
  // The default of 2,048 would fail the nested rows.
  static const cudaError_t raised =
      cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 1 << 14);
  if (raised != cudaSuccess) return raised;
#endif
  return cudaLaunchKernel(KERNEL, dim3(grid[0], grid[1], grid[2]),
                          dim3(block[0], block[1], block[2]), arguments, 0, stream);
}
