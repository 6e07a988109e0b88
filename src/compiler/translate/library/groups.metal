// Cooperative groups. Metal has no derived classes, so each group converts to a `thread_group`.

//: cooperative_groups
//: cooperative_groups.block_tile_memory
template <uint Threads = 1024>
struct block_tile_memory {};

//: cooperative_groups::tile_memory
// For tiles of several SIMD-groups: how often each has reached a barrier of each size, and a word of each.
struct tile_memory {
  atomic_uint arrivals[4][32];
  uint words[32];
};

// Metal has no barrier for part of a threadgroup, so each SIMD-group polls the others' counts.
inline void sync_simdgroups(threadgroup atomic_uint* arrivals, uint rank, uint size) {
  const mem_flags all = mem_flags::mem_threadgroup | mem_flags::mem_device;
  const uint count = atomic_load_explicit(arrivals + rank / 32, memory_order_relaxed) + 1;
  atomic_thread_fence(all, memory_order_seq_cst, thread_scope_threadgroup);
  simdgroup_barrier(all);
  if (rank % 32 == 0) atomic_store_explicit(arrivals + rank / 32, count, memory_order_relaxed);
  while (simd_any(int(atomic_load_explicit(arrivals + rank % (size / 32), memory_order_relaxed) - count) < 0)) {
  }
  atomic_thread_fence(all, memory_order_seq_cst, thread_scope_threadgroup);
  simdgroup_barrier(all);
}

//: cooperative_groups.thread_group
struct thread_group {
  uint rank, count;
  bool is_block;
//: thread_group.cooperative_groups::tile_memory
  threadgroup atomic_uint* arrivals;
//: cooperative_groups.thread_group

  uint thread_rank() const { return rank; }
  uint size() const { return count; }
  uint num_threads() const { return count; }
  void sync() const {
    if (is_block) {
      threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
//: thread_group.cooperative_groups::tile_memory
    } else if (count > 32) {
      sync_simdgroups(arrivals, rank, count);
//: cooperative_groups.thread_group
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
//: thread_block.cooperative_groups::tile_memory
  uint simdgroup() const { return thread_rank() / 32; }
  bool is_block() const { return true; }
//: thread_block.barrier_arrive thread_block.barrier_wait
  struct arrival_token {};
  arrival_token barrier_arrive() const { return {}; }
  void barrier_wait(arrival_token) const { sync(); }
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
template <uint Size, class Parent = void, bool IsWide = (Size > 32)>
struct thread_block_tile {
  static_assert(!IsWide, "translate the kernel again, with a tile of this size");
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

//: cooperative_groups::tile_memory
template <uint Size, class Parent>
struct thread_block_tile<Size, Parent, true> {
  threadgroup tile_memory* memory;
  uint rank, first, index, count;  // `first` is the tile's first SIMD-group.
  bool is_whole;

  static constexpr uint size() { return Size; }
  static constexpr uint num_threads() { return Size; }
  uint thread_rank() const { return rank; }
  uint meta_group_rank() const { return index; }
  uint meta_group_size() const { return count; }
  uint lane() const { return rank % 32; }
  uint simdgroup() const { return first + rank / 32; }
  bool is_block() const { return is_whole; }
  threadgroup atomic_uint* arrivals() const { return memory->arrivals[ctz(Size / 64) % 4] + first; }
  operator thread_group() const { return {rank, Size, is_whole, arrivals()}; }
  template <class Other>
  operator thread_block_tile<Size, Other>() const { return {memory, rank, first, index, count, is_whole}; }
  void sync() const { operator thread_group().sync(); }

  // One lane of each SIMD-group gives a value, and each thread takes that of any of them.
  template <class T>
  T from_simdgroup(T value, uint giving_lane, uint source) const {
    cuda_words<T> words(value);
    for (int i = 0; i < words.count; ++i) {
      if (lane() == giving_lane) memory->words[simdgroup()] = words.at[i];
      sync();
      words.at[i] = memory->words[first + source % (Size / 32)];
      sync();
    }
    return words.into(value);
  }
  template <class T>
  T shfl(T value, uint source) const { return from_simdgroup(value, source % 32, source / 32); }
  int any(int vote) const { return simd_any(from_simdgroup(int(simd_any(vote != 0)), 0, lane()) != 0); }
  int all(int vote) const { return !any(!vote); }
};

template <uint Size, class Parent>
thread_block_tile<Size> tiled_partition(Parent parent, threadgroup tile_memory& memory) {
  const uint rank = parent.thread_rank() % Size;
  const thread_block_tile<Size> tile{&memory, rank, parent.simdgroup() - rank / 32, parent.thread_rank() / Size,
                                     (parent.size() + Size - 1) / Size, parent.is_block() && parent.size() == Size};
  if (tile.is_whole) return tile;
  parent.sync();
  if (tile.lane() == 0) atomic_store_explicit(tile.arrivals() + rank / 32, 0u, memory_order_relaxed);
  parent.sync();
  return tile;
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

