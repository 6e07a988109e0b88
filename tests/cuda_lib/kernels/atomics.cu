// Many threads update a few cells, in device memory or, block by block, in group memory.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/atomic>

namespace cg = cooperative_groups;
using Wide = unsigned long long;

struct Cells {
  float4 vector;
  int difference, greatest, exchanged, exchanged_out, reduced;
  unsigned incremented, decremented, parity;
  float real_max;
  half2 halves;
  nv_bfloat162 bfloats;
  unsigned short shorts[2];
  float bfloats_seen;
  cuda::atomic<int, cuda::thread_scope_device> claimed;
  int claims;
};

struct WideCells {
  double real;
  Wide sum, swapped, either;
  long long least;
};

template <class Value>
__device__ void add_by_swapping(Value* sum, Value term) {
  Value seen = 0, guess;
  do {
    guess = seen;
    seen = atomicCAS(sum, guess, Value(guess + term));
  } while (seen != guess);
}

__device__ void update(Cells& cells, int i) {
  atomicAdd(&cells.vector, make_float4(1, 2, 3, i));
  atomicSub(&cells.difference, i);
  atomicMax(&cells.greatest, 100 - i);
  atomicAdd(&cells.exchanged_out, atomicExch(&cells.exchanged, i));
  atomicInc(&cells.incremented, 99);
  atomicDec(&cells.decremented, 99);
  atomicXor(&cells.parity, i * i);
  cuda::atomic_ref<float>(cells.real_max).fetch_max(i, cuda::memory_order_relaxed);
  atomicAdd(&cells.halves, half2(1, -0.5f));
  // Bfloat16 counts only to 256.
  if (i % 8 == 0) atomicAdd(&cells.bfloats_seen, atomicAdd(&cells.bfloats, nv_bfloat162(1, 2)).x);
  add_by_swapping<unsigned short>(cells.shorts + i % 2, 1 + i % 2);
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  cg::reduce_update_async(tile, cuda::atomic_ref<int>(cells.reduced), i, cg::plus<int>());
  atomicAdd(&cells.claims, cg::exclusive_scan_update(tile, cells.claimed, 1));
}

__device__ void update(WideCells& cells, int i) {
  atomicAdd_system(&cells.real, i + 0x1p-30);
  atomicAdd(&cells.sum, Wide(i) << 30);
  add_by_swapping(&cells.swapped, Wide(i) << 30);
  atomicOr(&cells.either, 1ull << i % 50);
  atomicMin(&cells.least, -(1ll << 33) * i);
}

__device__ void report(const Cells& cells, long long* out) {
  const float reals[] = {cells.vector.z, cells.vector.w,  cells.real_max,    cells.halves.x,
                         cells.halves.y, cells.bfloats.y, cells.bfloats_seen};
  const long long integers[] = {cells.difference,  cells.greatest,
                                cells.exchanged + cells.exchanged_out,
                                cells.incremented, cells.decremented,
                                cells.parity,      cells.shorts[0],
                                cells.shorts[1],   cells.reduced,
                                cells.claims};
  for (const float value : reals) *out++ = value;
  for (const long long value : integers) *out++ = value;
}

__device__ void report(const WideCells& cells, long long* out) {
  const long long values[] = {cells.real * 0x1p30, cells.sum, cells.swapped, cells.either,
                              cells.least};
  for (const long long value : values) *out++ = value;
}

// The last block to finish reports, as in CUDA's single-pass reduction.
template <class Kind>
__global__ void in_device_memory(unsigned* zeros, long long* out) {
  Kind& cells = *reinterpret_cast<Kind*>(zeros + 4);
  update(cells, blockIdx.x * blockDim.x + threadIdx.x);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(zeros, 1) == gridDim.x - 1) {
    __threadfence();
    report(cells, out);
  }
}

template <class Kind>
__global__ void in_group_memory(unsigned* zeros, long long* out) {
  __shared__ Kind cells;
  if (threadIdx.x < sizeof cells / 4)
    reinterpret_cast<unsigned*>(&cells)[threadIdx.x] = zeros[threadIdx.x];
  __syncthreads();
  update(cells, threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) report(cells, out);
}

template __global__ void in_device_memory<Cells>(unsigned*, long long*);
template __global__ void in_group_memory<Cells>(unsigned*, long long*);
template __global__ void in_device_memory<WideCells>(unsigned*, long long*);
template __global__ void in_group_memory<WideCells>(unsigned*, long long*);
