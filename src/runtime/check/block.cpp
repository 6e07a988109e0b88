#include "runtime/check/block.hpp"

#include <bit>
#include <thread>

#include "runtime/check/lanes.hpp"

namespace crosswarp {
namespace {

// Whether `kept` gives each of these places of `sweep` the thread that `sweep` does.
bool has_same_threads(const Sweep& kept, const Sweep& sweep, std::uint32_t places) {
  if (kept.stride != sweep.stride) return false;
  if (kept.start == sweep.start) return kept.first.thread() == sweep.first.thread();
  // Both repeat with the stride, so one round of it settles the matter.
  const auto first = static_cast<unsigned>(std::countr_zero(places));
  if (first < kept.start) return false;
  std::uint32_t steps = 0;
  for (std::uint32_t rest = places >> first; rest != 0; rest >>= sweep.stride) steps |= rest;
  bool agree = true;
  for_each_lane(steps & ((1U << sweep.stride) - 1), [&](unsigned step) {
    agree &= kept.thread_at(first + step) == sweep.thread_at(first + step);
  });
  return agree;
}

}  // namespace

bool Block::lock_unless_expanded() {
  for (std::uint8_t seen = free;
       !state().compare_exchange_weak(seen, locked, std::memory_order_acquire); seen = free) {
    if (seen == expanded) return false;
    std::this_thread::yield();
  }
  return true;
}

bool Block::merge(Sweep sweep, Stamp group_start) {
  std::array<std::uint32_t, sweeps> left = masks_;
  unsigned home = sweeps;
  for (unsigned i = sweeps; i-- > 0;) {
    if (left[i] == 0) {
      if (home == sweeps || left[home] == 0) home = i;
      continue;
    }
    const Sweep kept = sweep_at(i);
    const std::uint32_t shared = kept.places & sweep.places;
    const bool is_alike = ((kept.first.word() ^ sweep.first.word()) & ~Access::thread_bits) == 0;
    if (is_alike && has_same_threads(kept, sweep, sweep.places)) {
      home = i;
    } else if (shared != 0) {
      const bool is_in_group =
          kept.first.stamp() - group_start <= sweep.first.stamp() - group_start;
      if (!is_in_group || !has_same_threads(kept, sweep, shared)) return false;
      if (!sweep.first.is_as_strong_as(kept.first)) {
        return shared == sweep.places && kept.first.stamp() == sweep.first.stamp() &&
               kept.first.is_as_strong_as(sweep.first);
      }
      left[i] &= ~shared;
      if (left[i] == 0 && home == sweeps) home = i;
    }
  }
  if (home == sweeps) return false;
  if (left[home] == 0) {
    words_[home] = sweep.first.word();
    starts_[home] = sweep.start;
    strides_[home] = sweep.stride;
  }
  left[home] |= sweep.places;
  masks_ = left;
  return true;
}

bool Block::keep(Sweep sweep, Stamp group_start) {
  if (!lock_unless_expanded()) return false;
  const bool is_kept = merge(sweep, group_start);
  state().store(free, std::memory_order_release);
  return is_kept;
}

void Block::expand(std::uint64_t* slots) {
  if (!lock_unless_expanded()) return;
  for (unsigned i = 0; i < sweeps; ++i) {
    const Sweep sweep = sweep_at(i);
    const Access anyones((words_[i] & ~Access::thread_bits) |
                         (sweep.first.writes() ? Access::written : 0));
    for_each_lane(sweep.places, [&](unsigned place) {
      std::atomic_ref(slots[place])
          .store(anyones.by(sweep.thread_at(place)).word(), std::memory_order_relaxed);
    });
  }
  state().store(expanded, std::memory_order_release);
}

std::uint32_t Block::written_places() const {
  std::uint32_t written = 0;
  for (unsigned i = 0; i < sweeps; ++i) written |= Access(words_[i]).writes() ? masks_[i] : 0;
  return written;
}

}  // namespace crosswarp
