// Each kernel reverses four rows of 128 values, through group memory.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

constexpr int rows = 4, width = 128;

// `fetch` returns once the row is in the tile.
template <class Fetch>
__device__ void reverse_rows(const short* in, short* out, Fetch fetch) {
  __shared__ __align__(16) short tile[width];
  for (int row = 0; row < rows; ++row) {
    fetch(tile, in + row * width);
    out[row * width + threadIdx.x] = tile[width - 1 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void by_group(const short* in, short* out) {
  reverse_rows(in, out, [](short* tile, const short* row) {
    const auto block = cg::this_thread_block();
    cg::memcpy_async(block, tile, row, 2 * sizeof(short));
    cg::memcpy_async(block, tile + 2, width - 2, row + 2, width);
    cg::wait(block);
  });
}

__global__ void by_barrier(const short* in, short* out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  reverse_rows(in, out, [](short* tile, const short* row) {
    cuda::memcpy_async(tile + threadIdx.x, row + threadIdx.x, sizeof(short), barrier);
    barrier.arrive_and_wait();
  });
}

__global__ void by_pipeline(const short* in, short* out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  reverse_rows(in, out, [&](short* tile, const short* row) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, tile, row, cuda::aligned_size_t<4>(width * sizeof(short)), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    pipeline.consumer_release();
  });
}

__global__ void by_primitives(const short* in, short* out) {
  reverse_rows(in, out, [](short* tile, const short* row) {
    if (threadIdx.x % 8 == 0) __pipeline_memcpy_async(tile + threadIdx.x, row + threadIdx.x, 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  });
}
