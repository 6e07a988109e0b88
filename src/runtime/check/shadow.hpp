#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/check/block.hpp"

namespace crosswarp {

/// The accesses that can still race, for each place of an array. A place is as large as the array's
/// smallest access. It has three slots, in planes whose pages are touched only if they are needed:
/// one write and two reads from different threads are enough to catch any later access. In device
/// memory, a place's slots count only once its `Block` is expanded.
class Shadow {
 public:
  static constexpr unsigned slots = 3;

  explicit Shadow(std::uint64_t array_bytes) : array_bytes_(array_bytes) {}
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  /// Makes places no larger than `bytes`, a power of two. Throws Error if memory runs out.
  void refine(std::uint32_t bytes);

  bool is_empty() const { return pages_.empty(); }
  std::uint64_t array_bytes() const { return array_bytes_; }
  unsigned shift() const { return shift_; }

  // Workers share device memory's shadow without locks. A race may go unseen only if its two
  // accesses come within nanoseconds of each other.
  std::atomic_ref<std::uint64_t> slot(std::uint64_t place, unsigned number = 0) const {
    return std::atomic_ref(first_slots()[number * places_ + place]);
  }
  std::uint64_t* first_slots() const { return reinterpret_cast<std::uint64_t*>(pages_.data()); }

  Block& block_of(std::uint64_t place) const {
    return reinterpret_cast<Block*>(first_slots() + slots * places_)[place / Block::places];
  }
  void expand(std::uint64_t place) const {
    block_of(place).expand(first_slots() + place / Block::places * Block::places);
  }

  /// Of device memory, while no kernel runs.
  bool was_written(std::uint64_t place) const {
    Block& block = block_of(place);
    return block.is_expanded()
               ? (slot(place).load(std::memory_order_relaxed) & Access::written) != 0
               : (block.written_places() >> place % Block::places & 1) != 0;
  }

 private:
  std::uint64_t array_bytes_;
  std::span<std::byte> pages_;
  std::uint64_t places_ = 0;
  unsigned shift_ = 64;
};

}  // namespace crosswarp
