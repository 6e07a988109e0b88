// Functions of a block's threads together. x is any small number, and y a label from 0 to 3.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

using In = int;
using Out = long long;

constexpr unsigned everyone = ~0u;

// Lanes that run together name different masks.
#define PREPARE                                           \
  const cg::thread_block block = cg::this_thread_block(); \
  const auto warp = cg::tiled_partition<32>(block);       \
  const unsigned eight = 0xffu << (threadIdx.x & 24);     \
  const unsigned alike = __match_any_sync(everyone, y);   \
  int flag;                                               \
  GROUP

// Associative, but not commutative.
__device__ int last_odd(int earlier, int later) { return later % 2 != 0 ? later : earlier; }

// A sum through group memory, as a program that knows only thread_group writes it.
__device__ int sum_in_memory(cg::thread_group group, int value) {
  __shared__ int values[256];
  int* own = values + threadIdx.x - group.thread_rank();
  own[group.thread_rank()] = value;
  group.sync();
  int sum = 0;
  for (int i = 0; i < group.size(); ++i) sum += own[i];
  group.sync();
  return sum;
}

// Each tile meets as often as its number says, so no barrier of the whole block would do.
template <class Tile>
__device__ int sum_repeatedly(const Tile& tile, int value) {
  int sum = 0;
  for (unsigned i = 0; i <= tile.meta_group_rank(); ++i)
    sum += cg::reduce(tile, value, cg::plus<int>());
  return sum;
}

#include "evaluate.cuh"
