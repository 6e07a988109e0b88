// Cooperative groups: the group of any kind, the block and the grid.
#pragma once

#include <cuda/device/barriers.h>
#include <cuda/device/positions.h>
#include <cuda/device/warp.h>

namespace __cw {

inline unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

// How often this warp has reached a barrier of its tile. Tiles of each size count apart.
inline unsigned* arrivals_of_warp(unsigned tile_size) {
  __shared__ unsigned __cw_arrivals[4][32];
  return &__cw_arrivals[__builtin_ctz(tile_size / 64) % 4][__cw_warp()];
}

// The barrier of a tile of several warps. The IR has none, so each warp watches the others' counts.
inline void sync_warps(unsigned tile_size) {
  if (tile_size == block_threads()) return __cw_barrier();
  const unsigned warps = tile_size / 32;
  unsigned* own = arrivals_of_warp(tile_size);
  const unsigned count = __atomic_load_n(own, __ATOMIC_RELAXED) + 1;
  __threadfence_block();
  __cw_warp_barrier();
  if (__cw_lane() == 0) __atomic_store_n(own, count, __ATOMIC_RELAXED);
  const unsigned* watched = own - __cw_warp() % warps + __cw_lane() % warps;
  while (__cw_ballot(int(__atomic_load_n(watched, __ATOMIC_RELAXED) - count) < 0) != 0) {
  }
  __threadfence_block();
  __cw_warp_barrier();  // Each lane has watched one warp only.
}

}  // namespace __cw

namespace cooperative_groups {

class thread_group {
 public:
  enum class __Span { lanes, warps, block };

  thread_group(__Span span, unsigned rank, unsigned size)
      : __span(span), __rank(rank), __size(size) {}

  unsigned long long thread_rank() const { return __rank; }
  unsigned long long num_threads() const { return __size; }
  unsigned long long size() const { return __size; }
  void sync() const {
    if (__span == __Span::block) {
      __cw_barrier();
    } else if (__span == __Span::warps) {
      __cw::sync_warps(__size);
    } else {
      __cw_warp_barrier();
    }
  }

 protected:
  __Span __span;
  unsigned __rank, __size;
};

// Scratch memory that older GPUs need for large tiles.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  thread_block() : thread_group(__Span::block, thread_rank(), size()) {}

  static void sync() { __cw_barrier(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token&&) { sync(); }
  static unsigned thread_rank() { return __cw_local_index(); }
  static unsigned num_threads() { return __cw::block_threads(); }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

#define __CW_NO_GRID_SYNC \
  __CW_REFUSED("grid-wide synchronisation is not supported; split the kernel into two launches")

class grid_group {
 public:
  struct arrival_token {};

  __CW_NO_GRID_SYNC void sync() const;
  __CW_NO_GRID_SYNC arrival_token barrier_arrive() const;
  __CW_NO_GRID_SYNC void barrier_wait(arrival_token&&) const;
  __CW_REFUSED(
      "a grid as a thread_group is not supported, as it cannot synchronise; pass a grid_group")
  operator thread_group() const;
  // Whether the grid can synchronise.
  bool is_valid() const { return false; }

  static unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};
#undef __CW_NO_GRID_SYNC

inline grid_group this_grid() { return {}; }

// Enough for a kernel that uses clusters to parse, and then be refused by name.
struct cluster_group {
  struct arrival_token {};
  static void sync();
  static arrival_token barrier_arrive();
  static void barrier_wait(arrival_token&& = {});
  static unsigned thread_rank(), block_rank(), num_threads(), num_blocks(), size();
  static dim3 block_index(), thread_index(), dim_blocks(), dim_threads();
  static unsigned query_shared_rank(const void*);
  template <class Element>
  static Element* map_shared_rank(Element*, int);
};
__CW_REFUSED("thread block clusters are not supported") cluster_group this_cluster();

template <class Group>
void sync(const Group& group) {
  group.sync();
}
template <class Group>
void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  __remove_cvref(decltype(function(static_cast<Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
