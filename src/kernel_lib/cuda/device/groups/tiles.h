// Cooperative groups: tiles of a fixed size, and groups of whichever lanes are active.
#pragma once

#include <cuda/device/groups/thread_groups.h>
#include <cuda/device/integer.h>

namespace __cw {

// A group that is one of several parts of its parent.
class Partition : public cooperative_groups::thread_group {
 public:
  Partition(const thread_group& group, unsigned index, unsigned count)
      : thread_group(group), __index(index), __count(count) {}

  unsigned thread_rank() const { return __rank; }
  unsigned meta_group_rank() const { return __index; }
  unsigned meta_group_size() const { return __count; }

 private:
  unsigned __index, __count;
};

// The votes of a group within a warp. `Group` has `__members()`, and `__by_rank`, which turns a
// mask of lanes into one of ranks.
template <class Group>
class WarpVotes {
 public:
  static void sync() { __cw_warp_barrier(); }
  int any(int vote) const { return __any_sync(__self().__members(), vote); }
  int all(int vote) const { return __all_sync(__self().__members(), vote); }
  unsigned ballot(int vote) const {
    return __self().__by_rank(__ballot_sync(__self().__members(), vote));
  }
  template <class Value>
  unsigned match_any(Value value) const {
    return __self().__by_rank(__cw::lanes_matching(value) & __self().__members());
  }
  template <class Value>
  unsigned match_all(Value value, int& all_equal) const {
    all_equal = all(__cw::equals_lane(value, first_lane(__self().__members())));
    return all_equal ? ballot(1) : 0;
  }

 private:
  const Group& __self() const { return static_cast<const Group&>(*this); }
};

template <unsigned Size>
class LaneTile : public Partition, public WarpVotes<LaneTile<Size>> {
 public:
  static constexpr unsigned __most_threads = Size;

  LaneTile(unsigned index, unsigned count)
      : Partition({__Span::lanes, thread_rank(), Size}, index, count) {}

  using WarpVotes<LaneTile>::sync;
  static unsigned thread_rank() { return __cw_lane() % Size; }
  static unsigned __members() { return whole_warp >> (32 - Size) << lane_at(0, Size); }
  static unsigned __by_rank(unsigned lanes) { return lanes >> lane_at(0, Size); }

  template <class Value>
  static Value shfl(Value value, int rank) {
    return __cw::from_lane(value, lane_at(rank, Size));
  }
  template <class Value>
  static Value shfl_up(Value value, unsigned delta) {
    return __cw::from_lane(value, lane_up(delta, Size));
  }
  template <class Value>
  static Value shfl_down(Value value, unsigned delta) {
    return __cw::from_lane(value, lane_down(delta, Size));
  }
  template <class Value>
  static Value shfl_xor(Value value, unsigned bits) {
    return __cw::from_lane(value, lane_xor(bits, Size));
  }
};

// A tile of several warps, which exchange values through group memory.
template <unsigned Size>
class WarpsTile : public Partition {
 public:
  static constexpr unsigned __most_threads = Size, __warps = Size / 32;

  WarpsTile(unsigned index, unsigned count)
      : Partition({__Span::warps, thread_rank(), Size}, index, count) {}

  static void sync() { sync_warps(Size); }
  static unsigned thread_rank() { return __cw_local_index() % Size; }

  // One lane of each warp gives a value, and `read` gets those of the tile's warps.
  template <class Value, class Read>
  static auto __exchange(Value value, unsigned giving_lane, Read read) {
    __shared__ struct alignas(Value) {
      char bytes[32 * sizeof(Value)];
    } __cw_slots;
    Value* slots = reinterpret_cast<Value*>(&__cw_slots);
    if (__cw_lane() == giving_lane) slots[__cw_warp()] = value;
    sync();
    const auto result = read(slots + __cw_warp() / __warps * __warps);
    sync();
    return result;
  }

  // Every thread must name the same rank.
  template <class Value>
  static Value shfl(Value value, unsigned rank) {
    return __exchange(value, rank % 32, [=](const Value* all) { return all[rank % Size / 32]; });
  }
  static int any(int vote) {
    return __exchange(__any(vote), 0,
                      [](const int* all) { return __any(all[__cw_lane() % __warps]); });
  }
  static int all(int vote) { return !any(!vote); }
};

template <unsigned Size>
using Tile = either<(Size <= 32), LaneTile<Size>, WarpsTile<Size>>;

}  // namespace __cw

namespace cooperative_groups {

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public __cw::Tile<Size> {
  static_assert(Size != 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two, up to 1024");

 public:
  thread_block_tile(unsigned index, unsigned count) : __cw::Tile<Size>(index, count) {}
  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
  static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static constexpr unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  if constexpr (Size > 32) {
    if (Size != __cw::block_threads()) {
      parent.sync();
      if (__cw_lane() == 0) *__cw::arrivals_of_warp(Size) = 0;
      parent.sync();
    }
  }
  return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

inline thread_block_tile<1> this_thread() { return {0, 1}; }

inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) {
    __cw_fail("tiled_partition needs a size of 1, 2, 4, 8, 16 or 32");
  }
  const unsigned rank = parent.thread_rank(), first = rank & -size;
  return {thread_group::__Span::lanes, rank - first, min(size, unsigned(parent.size()) - first)};
}

class coalesced_group : public __cw::Partition, public __cw::WarpVotes<coalesced_group> {
 public:
  static constexpr unsigned __most_threads = 32;

  coalesced_group(unsigned members, unsigned index, unsigned count)
      : Partition({__Span::lanes, unsigned(__popc(members & __cw::lanes_below())),
                   unsigned(__popc(members))},
                  index, count),
        __lanes(members) {}

  using WarpVotes::sync;
  unsigned num_threads() const { return __size; }
  unsigned size() const { return __size; }
  unsigned __members() const { return __lanes; }
  unsigned __by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1) ranks |= 1u << __popc(__lanes & ~lanes & (lanes - 1));
    return ranks;
  }

  template <class Value>
  Value shfl(Value value, unsigned rank) const {
    const unsigned lane =
        rank == 0 ? __cw::first_lane(__lanes) : __cw::set_bit_of_rank(__lanes, rank);
    return __cw::from_lane(value, lane);
  }
  template <class Value>
  Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, delta <= __rank ? __rank - delta : __rank);
  }
  template <class Value>
  Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, delta < __size - __rank ? __rank + delta : __rank);
  }

 private:
  unsigned __lanes;
};

inline coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

// The parts are numbered in the order of their first threads.
template <class Group, class Label>
coalesced_group labeled_partition(const Group& parent, Label label) {
  const unsigned members = __cw::lanes_matching(label) & parent.__members();
  const unsigned first = __cw::first_lane(members);
  const unsigned firsts = __ballot_sync(parent.__members(), __cw_lane() == first);
  return {members, unsigned(__popc(firsts & ((1u << first) - 1))), unsigned(__popc(firsts))};
}

template <class Group>
coalesced_group binary_partition(const Group& parent, bool side) {
  const unsigned chosen = __ballot_sync(parent.__members(), side);
  const unsigned others = __ballot_sync(parent.__members(), !side);
  const bool is_split = (chosen != 0) & (others != 0);
  return {side ? chosen : others, unsigned(side & is_split), 1u + is_split};
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  const thread_group part = tiled_partition(static_cast<const thread_group&>(parent), size);
  return labeled_partition(parent, unsigned(parent.thread_rank() - part.thread_rank()));
}

}  // namespace cooperative_groups
