#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void grid_sync(float* x) { cg::sync(cg::this_grid()); }
__global__ void cluster(float* x) { *x = cg::this_cluster().block_rank(); }
__global__ void bessel(float* x) { *x = j0f(*x); }
__global__ void timer(float* x) { *x = clock64(); }
__global__ void fused(float* x) { *x = __fma_rd(*x, *x, *x); }
__global__ void space(float* x) { *x = __isShared(x); }
__global__ void fetch(float* x) { *x = tex2D<float>(cudaTextureObject_t(1), *x, *x); }
__global__ void odd_tile(float* x) { *x = cg::tiled_partition(cg::this_thread_block(), *x + 2).size(); }
__global__ void fine(float* x) { *x = 1 + cg::this_grid().size(); }
