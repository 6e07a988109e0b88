// Cooperative groups. Metal has no derived classes, so each group converts to a `thread_group`.

//: cooperative_groups
namespace cooperative_groups {

//: cooperative_groups.block_tile_memory
template <uint Threads = 1024>
struct block_tile_memory {};

//: cooperative_groups.thread_group
struct thread_group {
  uint rank, count;
  bool is_block;

  uint thread_rank() const { return rank; }
  uint size() const { return count; }
  uint num_threads() const { return count; }
  void sync() const {
    if (is_block) {
      threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    } else {
      simdgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    }
  }
};

//: cooperative_groups.thread_block cooperative_groups.this_thread_block
struct thread_block {
  uint3 position, index, sizes;

  uint thread_rank() const { return (position.z * sizes.y + position.y) * sizes.x + position.x; }
  uint size() const { return sizes.x * sizes.y * sizes.z; }
  uint lane() const { return thread_rank() % 32; }
  void sync() const { threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device); }
//: thread_block.num_threads
  uint num_threads() const { return size(); }
//: thread_block.thread_index
  uint3 thread_index() const { return position; }
//: thread_block.group_index
  uint3 group_index() const { return index; }
//: thread_block.group_dim
  uint3 group_dim() const { return sizes; }
//: thread_block.dim_threads
  uint3 dim_threads() const { return sizes; }
//: thread_block.thread_group
  operator thread_group() const { return {thread_rank(), size(), true}; }
//: cooperative_groups.thread_block
};

inline thread_block this_thread_block(uint3 position, uint3 index, uint3 sizes) {
  return {position, index, sizes};
}

//: cooperative_groups.grid_group cooperative_groups.this_grid
struct grid_group {
  thread_block block;
  uint3 blocks;

  ulong block_rank() const {
    return (ulong(block.index.z) * blocks.y + block.index.y) * blocks.x + block.index.x;
  }
  ulong num_blocks() const { return ulong(blocks.x) * blocks.y * blocks.z; }
  ulong thread_rank() const { return block_rank() * block.size() + block.thread_rank(); }
  ulong size() const { return num_blocks() * block.size(); }
  ulong num_threads() const { return size(); }
  uint3 block_index() const { return block.index; }
  uint3 dim_blocks() const { return blocks; }
  uint3 group_dim() const { return blocks; }
  uint3 dim_threads() const { return blocks * block.sizes; }
  uint3 thread_index() const { return block.index * block.sizes + block.position; }
  bool is_valid() const { return false; }
};

inline grid_group this_grid(uint3 position, uint3 index, uint3 sizes, uint3 blocks) {
  return {{position, index, sizes}, blocks};
}

//: cooperative_groups.thread_block_tile cooperative_groups.tiled_partition cooperative_groups.this_thread
template <uint Size, class Parent = void>
struct thread_block_tile {
  static_assert(Size <= 32, "a tile in Metal has at most 32 threads");
  uint own_lane, index, count;

  static constexpr uint size() { return Size; }
  static constexpr uint num_threads() { return Size; }
  uint thread_rank() const { return own_lane % Size; }
  uint meta_group_rank() const { return index; }
  uint meta_group_size() const { return count; }
  uint lane() const { return own_lane; }
  uint members() const { return ~0u >> (32 - Size) << (own_lane & -Size); }
  void sync() const { simdgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device); }
  template <class Other>
  operator thread_block_tile<Size, Other>() const { return {own_lane, index, count}; }
//: thread_block_tile.thread_group
  operator thread_group() const { return {thread_rank(), Size, false}; }
//: thread_block_tile.shfl
  template <class T>
  T shfl(T value, uint rank) const { return cuda_shuffle(value, rank, Size, own_lane); }
//: thread_block_tile.shfl_up
  template <class T>
  T shfl_up(T value, uint delta) const { return cuda_shuffle_up(value, delta, Size, own_lane); }
//: thread_block_tile.shfl_down
  template <class T>
  T shfl_down(T value, uint delta) const { return cuda_shuffle_down(value, delta, Size, own_lane); }
//: thread_block_tile.shfl_xor
  template <class T>
  T shfl_xor(T value, uint bits) const { return cuda_shuffle_xor(value, bits, Size, own_lane); }
//: thread_block_tile.any
  int any(int vote) const { return __any_sync(members(), vote); }
//: thread_block_tile.all
  int all(int vote) const { return __all_sync(members(), vote); }
//: thread_block_tile.ballot
  uint ballot(int vote) const { return __ballot_sync(members(), vote) >> (own_lane & -Size); }
//: thread_block_tile.match_any
  template <class T>
  uint match_any(T value) const { return __match_any_sync(members(), value) >> (own_lane & -Size); }
//: thread_block_tile.match_all
  template <class T>
  uint match_all(T value, thread int& all_equal) const {
    all_equal = match_any(value) == ballot(1);
    return all_equal ? ballot(1) : 0;
  }
//: cooperative_groups.thread_block_tile
};

template <uint Size, class Parent>
thread_block_tile<Size> tiled_partition(Parent parent) {
  return {parent.lane(), parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

//: cooperative_groups.this_thread
inline thread_block_tile<1> this_thread(uint lane) { return {lane, 0, 1}; }

//: partition_by_size
inline thread_group partition_by_size(thread_group parent, uint size) {
  const uint first = parent.rank & -size;
  return {parent.rank - first, min(size, parent.count - first), false};
}

//: cooperative_groups.coalesced_group coalesced_threads labeled_partition binary_partition
struct coalesced_group {
  uint lanes, own_lane, index, count;

  uint thread_rank() const { return popcount(lanes & ((1u << own_lane) - 1)); }
  uint size() const { return popcount(lanes); }
  uint num_threads() const { return size(); }
  uint meta_group_rank() const { return index; }
  uint meta_group_size() const { return count; }
  uint lane() const { return own_lane; }
  uint members() const { return lanes; }
  void sync() const { simdgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device); }
  uint by_rank(uint chosen) const {
    uint ranks = 0;
    for (; chosen != 0; chosen &= chosen - 1) ranks |= 1u << popcount(lanes & ~chosen & (chosen - 1));
    return ranks;
  }
//: coalesced_group.thread_group
  operator thread_group() const { return {thread_rank(), size(), false}; }
//: coalesced_group.shfl
  template <class T>
  T shfl(T value, uint rank) const { return cuda_shuffle(value, __fns(lanes, 0, rank + 1)); }
//: coalesced_group.shfl_up
  template <class T>
  T shfl_up(T value, uint delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
//: coalesced_group.shfl_down
  template <class T>
  T shfl_down(T value, uint delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }
//: coalesced_group.any
  int any(int vote) const { return __any_sync(lanes, vote); }
//: coalesced_group.all
  int all(int vote) const { return __all_sync(lanes, vote); }
//: coalesced_group.ballot
  uint ballot(int vote) const { return by_rank(__ballot_sync(lanes, vote)); }
//: coalesced_group.match_any
  template <class T>
  uint match_any(T value) const { return by_rank(__match_any_sync(lanes, value)); }
//: coalesced_group.match_all
  template <class T>
  uint match_all(T value, thread int& all_equal) const {
    all_equal = match_any(value) == ballot(1);
    return all_equal ? ballot(1) : 0;
  }
//: cooperative_groups.coalesced_group
};

//: coalesced_threads
inline coalesced_group coalesced_threads(uint lane) { return {__activemask(), lane, 0, 1}; }

//: labeled_partition
template <class Group, class Label>
coalesced_group labeled_partition(Group parent, Label label) {
  const uint members = __match_any_sync(parent.members(), label);
  const uint firsts = __ballot_sync(parent.members(), parent.lane() == ctz(members));
  return {members, parent.lane(), popcount(firsts & ((1u << ctz(members)) - 1)), popcount(firsts)};
}

//: coalesced_group.partition_by_size
inline coalesced_group partition_by_size(coalesced_group parent, uint size) {
  return labeled_partition(parent, parent.thread_rank() / size);
}

//: binary_partition
template <class Group>
coalesced_group binary_partition(Group parent, bool side) {
  const uint chosen = __ballot_sync(parent.members(), side);
  const uint others = __ballot_sync(parent.members(), !side);
  const bool is_split = chosen != 0 && others != 0;
  return {side ? chosen : others, parent.lane(), uint(side && is_split), 1u + is_split};
}

//: cooperative_groups.sync
template <class Group>
void sync(Group group) { group.sync(); }

//: cooperative_groups.synchronize
template <class Group>
void synchronize(Group group) { group.sync(); }

//: cooperative_groups.wait
template <class Group>
void wait(Group group) { group.sync(); }

//: cooperative_groups.wait_prior
template <uint Stages, class Group>
void wait_prior(Group group) { group.sync(); }

//: cooperative_groups.memcpy_async
template <class Group, class To, class From>
void memcpy_async(Group group, To to, From from, size_t count) {
  for (size_t i = group.thread_rank(); i < count; i += group.size()) {
    cuda_bytes(to)[i] = cuda_bytes(from)[i];
  }
}
template <class Group, class To, class From>
void memcpy_async(Group group, To to, size_t room, From from, size_t count) {
  memcpy_async(group, to, from, min(room, count) * sizeof(*to));
}

//: cooperative_groups.invoke_one
template <class Group, class Function, class... Arguments>
void invoke_one(Group group, Function function, Arguments... arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}

//: cooperative_groups.invoke_one_broadcast
template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(Group group, Function function, Arguments... arguments) {
  decltype(function(arguments...)) result{};
  if (group.thread_rank() == 0) result = function(arguments...);
  return group.shfl(result, 0);
}

//: cooperative_groups.plus
template <class T>
struct plus {
  T operator()(T a, T b) const { return a + b; }
};

//: cooperative_groups.less
template <class T>
struct less {
  T operator()(T a, T b) const { return b < a ? b : a; }
};

//: cooperative_groups.greater
template <class T>
struct greater {
  T operator()(T a, T b) const { return a < b ? b : a; }
};

//: cooperative_groups.bit_and
template <class T>
struct bit_and {
  T operator()(T a, T b) const { return a & b; }
};

//: cooperative_groups.bit_or
template <class T>
struct bit_or {
  T operator()(T a, T b) const { return a | b; }
};

//: cooperative_groups.bit_xor
template <class T>
struct bit_xor {
  T operator()(T a, T b) const { return a ^ b; }
};

//: cooperative_groups.inclusive_scan
template <class Group, class T, class Operation = plus<T>>
auto inclusive_scan(Group group, T value, Operation operation = {}) {
  decltype(operation(value, value)) sum = value;
  for (uint distance = 1; distance < 32; distance *= 2) {
    const auto earlier = group.shfl_up(sum, distance);
    if (group.thread_rank() >= distance) sum = operation(earlier, sum);
  }
  return sum;
}

//: cooperative_groups.exclusive_scan
template <class Group, class T, class Operation = plus<T>>
auto exclusive_scan(Group group, T value, Operation operation = {}) {
  const auto before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? decltype(before){} : before;
}

//: cooperative_groups.reduce
template <uint Size, class Parent, class T, class Operation>
auto reduce(thread_block_tile<Size, Parent> tile, T value, Operation operation) {
  decltype(operation(value, value)) total = value;
  for (uint bit = Size / 2; bit != 0; bit /= 2) total = operation(total, cuda_shuffle_xor(total, bit));
  return total;
}
//: cooperative_groups.reduce.plus
inline float reduce(thread_block_tile<32>, float value, plus<float>) { return simd_sum(value); }
//: cooperative_groups.reduce.less
inline float reduce(thread_block_tile<32>, float value, less<float>) { return simd_min(value); }
//: cooperative_groups.reduce.greater
inline float reduce(thread_block_tile<32>, float value, greater<float>) { return simd_max(value); }
//: cooperative_groups.reduce

//: coalesced_group.reduce
template <class T, class Operation>
auto reduce(coalesced_group group, T value, Operation operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

//: cooperative_groups
}  // namespace cooperative_groups

//: cuda.pipeline cuda.make_pipeline cuda.aligned_size_t cuda.pipeline_shared_state cuda.thread_scope_block cuda.thread_scope_thread cuda.memcpy_async cuda.pipeline_consumer_wait_prior
// Copies are done when they return, so a stage needs only barriers.
namespace cuda {

enum thread_scope { thread_scope_block = 2, thread_scope_thread = 10 };

template <size_t Alignment>
struct aligned_size_t {
  size_t value;
  explicit constexpr aligned_size_t(size_t count) : value(count) {}
  constexpr operator size_t() const { return value; }
};

template <thread_scope Scope, uchar Stages>
struct pipeline_shared_state {};

template <thread_scope Scope>
struct pipeline {
  void producer_acquire() const { consumer_wait(); }
  void producer_commit() const {}
  void consumer_release() const {}
  void consumer_wait() const {
    if (Scope == thread_scope_block) threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
  }
};

inline pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class State>
pipeline<thread_scope_block> make_pipeline(cooperative_groups::thread_block, State) { return {}; }

template <uchar Prior>
void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>) {}

template <class To, class From, thread_scope Scope>
void memcpy_async(To to, From from, size_t count, pipeline<Scope>) { memcpy(to, from, count); }
template <class Group, class To, class From, thread_scope Scope>
void memcpy_async(Group group, To to, From from, size_t count, pipeline<Scope>) {
  cooperative_groups::memcpy_async(group, to, from, count);
}

}  // namespace cuda

