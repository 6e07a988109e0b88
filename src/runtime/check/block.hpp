#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/check/access.hpp"

namespace crosswarp {

/// One access of neighbouring threads to evenly spaced places of a block.
struct Sweep {
  Access first{0};           ///< By the thread that touched place `start`.
  std::uint32_t places = 0;  ///< A bit for each.
  std::uint8_t start = 0;
  std::uint8_t stride = 1;  ///< The places from one thread to the next.

  /// For a place from `start` on.
  std::uint32_t thread_at(unsigned place) const {
    return first.thread() + (place - start) / stride;
  }
};

/// The shadow of 32 places of device memory, while no two threads have touched one of them. Most
/// arrays stay so, and then take a quarter of the memory that their first slots would. It starts
/// as zeros.
class alignas(64) Block {
 public:
  static constexpr unsigned places = 32;

  /// If so, the places' slots hold their accesses from now on.
  bool is_expanded() { return state().load(std::memory_order_acquire) == expanded; }

  /// False if the sweep needs slots. `group_start` is that of the group that made it.
  bool keep(Sweep sweep, Stamp group_start);

  /// `slots` are the places' first ones.
  void expand(std::uint64_t* slots);

  /// These two are for a block that is not expanded, while no kernel runs.
  bool is_empty() const { return (masks_[0] | masks_[1] | masks_[2] | masks_[3]) == 0; }
  std::uint32_t written_places() const;

 private:
  enum : std::uint8_t { free, locked, expanded };
  static constexpr unsigned sweeps = 4;

  std::atomic_ref<std::uint8_t> state() { return std::atomic_ref(state_); }
  bool lock_unless_expanded();
  bool merge(Sweep sweep, Stamp group_start);
  Sweep sweep_at(unsigned i) const {
    return {Access(words_[i]), masks_[i], starts_[i], strides_[i]};
  }

  std::array<std::uint64_t, sweeps> words_;
  std::array<std::uint32_t, sweeps> masks_;
  std::array<std::uint8_t, sweeps> starts_;
  std::array<std::uint8_t, sweeps> strides_;
  std::uint8_t state_;
};

}  // namespace crosswarp
