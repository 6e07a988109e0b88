// What cooperative groups do together: waits, copies, reductions and scans.

//: cooperative_groups.sync
template <class Group>
void sync(Group group) { group.sync(); }

//: cooperative_groups::thread_rank
template <class Group>
auto thread_rank(Group group) { return group.thread_rank(); }

//: cooperative_groups::group_size
template <class Group>
auto group_size(Group group) { return group.size(); }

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

//: cooperative_groups::tile_memory.inclusive_scan
template <uint Size, class Parent, class T, class Operation = plus<T>>
auto inclusive_scan(thread_block_tile<Size, Parent, true> tile, T value, Operation operation = {}) {
  auto sum = inclusive_scan(thread_block_tile<32>{tile.lane()}, value, operation);
  const auto totals = tile.from_simdgroup(sum, 31, tile.lane());
  auto earlier = cuda_shuffle(totals, 0);
  for (uint i = 1; i < tile.rank / 32; ++i) earlier = operation(earlier, cuda_shuffle(totals, i));
  return tile.rank >= 32 ? operation(earlier, sum) : sum;
}

//: from_previous
template <class Group, class T>
T from_previous(Group group, T value) { return group.shfl_up(value, 1); }
//: cooperative_groups::tile_memory.from_previous
template <uint Size, class Parent, class T>
T from_previous(thread_block_tile<Size, Parent, true> tile, T value) {
  const T within = cuda_shuffle_up(value, 1), last = tile.from_simdgroup(value, 31, tile.rank / 32 - 1);
  return tile.lane() == 0 ? last : within;
}
//: from_previous

//: cooperative_groups.exclusive_scan
template <class Group, class T, class Operation = plus<T>>
auto exclusive_scan(Group group, T value, Operation operation = {}) {
  const auto before = from_previous(group, inclusive_scan(group, value, operation));
  return group.thread_rank() == 0 ? decltype(before){} : before;
}

//: cooperative_groups.reduce
template <uint Size, class Parent, class T, class Operation>
auto reduce(thread_block_tile<Size, Parent, false> tile, T value, Operation operation) {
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

//: cooperative_groups::tile_memory.reduce
template <uint Size, class Parent, class T, class Operation>
auto reduce(thread_block_tile<Size, Parent, true> tile, T value, Operation operation) {
  const auto totals = tile.from_simdgroup(reduce(thread_block_tile<32>{tile.lane()}, value, operation), 0, tile.lane());
  auto total = cuda_shuffle(totals, 0);
  for (uint i = 1; i < Size / 32; ++i) total = operation(total, cuda_shuffle(totals, i));
  return total;
}

//: update_atomic
#define CUDA_UPDATE(Operation, method)                                     \
  template <class Atomic, class T>                                         \
  T update_atomic(Atomic target, T value, Operation<T>) {                  \
    return target.method(value, cuda::memory_order::relaxed);              \
  }
//: update_atomic.plus
CUDA_UPDATE(plus, fetch_add)
//: update_atomic.less
CUDA_UPDATE(less, fetch_min)
//: update_atomic.greater
CUDA_UPDATE(greater, fetch_max)
//: update_atomic.bit_and
CUDA_UPDATE(bit_and, fetch_and)
//: update_atomic.bit_or
CUDA_UPDATE(bit_or, fetch_or)
//: update_atomic.bit_xor
CUDA_UPDATE(bit_xor, fetch_xor)
//: update_atomic

//: reduce_update_async
template <class Group, class Atomic, class T, class Operation>
void reduce_update_async(Group group, Atomic target, T value, Operation operation) {
  const auto total = reduce(group, value, operation);
  if (group.thread_rank() == 0) update_atomic(target, total, operation);
}

//: reduce_store_async
template <class Group, class Target, class T, class Operation>
void reduce_store_async(Group group, Target target, T value, Operation operation) {
  const auto total = reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (is_pointer_v<Target>) {
    *target = total;
  } else {
    target.store(total);
  }
}

//: claim_range
// Adds the last thread's total to the atomic, and gives everyone what it held before.
template <class Group, class Atomic, class T, class Operation>
T claim_range(Group group, Atomic target, T total, Operation operation) {
  if (group.thread_rank() == group.size() - 1) total = update_atomic(target, total, operation);
  return group.shfl(total, group.size() - 1);
}

//: inclusive_scan_update
template <class Group, class Atomic, class T, class Operation = plus<T>>
auto inclusive_scan_update(Group group, Atomic target, T value, Operation operation = {}) {
  const auto scanned = inclusive_scan(group, value, operation);
  return operation(claim_range(group, target, scanned, operation), scanned);
}

//: exclusive_scan_update
template <class Group, class Atomic, class T, class Operation = plus<T>>
auto exclusive_scan_update(Group group, Atomic target, T value, Operation operation = {}) {
  const auto scanned = inclusive_scan(group, value, operation);
  const auto start = claim_range(group, target, scanned, operation);
  const auto before = from_previous(group, scanned);
  return group.thread_rank() == 0 ? start : operation(start, before);
}

