#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/limits.hpp"
#include "runtime/check/access.hpp"

namespace crosswarp {

/// The accesses of one group that come before some point of one of its threads.
struct Past {
  Stamp group_start = 0;
  Stamp of_group = 0;  ///< Any thread's accesses before this stamp.
  Stamp of_warp = 0;
  Stamp of_thread = 0;
  std::uint32_t thread = 0;

  bool has(Access access) const {
    const Stamp stamp = access.stamp();
    return stamp >= group_start &&
           (stamp < of_group || (access.thread() == thread && stamp < of_thread) ||
            (access.thread() / warp_size == thread / warp_size && stamp < of_warp));
  }
};

/// What orders the accesses of the groups that one worker runs: barriers, warp barriers, and fences
/// with atomics. Stamps only rise, so what earlier groups left needs no clearing.
///
/// A fence and then an atomic write release a thread's past to whoever later reads that place
/// atomically. Places are hashed, so a race can be missed there, but none is made up.
class GroupOrder {
 public:
  explicit GroupOrder(std::uint32_t worker);

  Stamp now() const { return now_; }
  Stamp group_start() const { return start_; }
  bool is_in_group(Access access) const { return access.stamp() - start_ <= now_ - start_; }
  Stamp last_barrier() const { return barrier_; }

  void start_group(std::uint32_t threads);
  void pass_barrier(bool is_fence);
  void pass_warp_barrier(std::uint32_t warp, std::uint32_t lanes);
  void pass_fence(std::uint32_t warp, std::uint32_t lanes, bool within_group);
  void acquire(std::uint32_t thread, std::uint64_t address);
  void release(std::uint32_t thread, std::uint64_t address);

  /// What `thread` has done or waited for. Its later accesses are no part of that.
  Past past_of(std::uint32_t thread);

  /// Whether `earlier`, of this group, comes before the next access of every lane of `warp`.
  bool is_before_warp(Access earlier, std::uint32_t warp) const {
    return earlier.stamp() < barrier_ ||
           (earlier.thread() / warp_size == warp && earlier.stamp() < met_whole_[warp]);
  }

  /// Whether `earlier`, of any group of this worker, is sure to come before `thread`'s next access.
  bool is_before(Access earlier, std::uint32_t thread) const {
    if (is_in_group(earlier)) {
      const std::uint32_t other = earlier.thread();
      if (other == thread || is_before_warp(earlier, thread / warp_size)) return true;
      if (other / warp_size == thread / warp_size &&
          earlier.stamp() < threads_[thread].met_lane[other % warp_size]) {
        return true;
      }
    }
    return !releases_.empty() && was_released(earlier, thread);
  }

 private:
  /// The releases that a thread may rely on: the first `count`, if they were to one of `places`.
  struct Acquired {
    std::uint64_t places = 0;
    std::size_t count = 0;

    void add(const Acquired& other) {
      places |= other.places;
      count = std::max(count, other.count);
    }
  };

  struct Release {
    Past past;
    Stamp stamp;
    std::uint64_t places;
    bool within_group;
  };

  struct Thread {
    std::array<Stamp, warp_size>
        met_lane{};  ///< Its last barrier of part of a warp with each lane.
    Stamp met_warp = 0;
    std::array<Past, 2> fenced{};  ///< By its last fence: one for the device, and one of any scope.
    std::uint64_t released_to = 0;
    Acquired acquired;
    Stamp acquired_in = 0;  ///< The start of the group for which `acquired` holds.
  };

  Stamp advance();
  Stamp met_warp(std::uint32_t thread) const {
    return std::max(threads_[thread].met_warp, met_whole_[thread / warp_size]);
  }
  Acquired acquired_by(std::uint32_t thread) const;
  void add_acquired(std::uint32_t thread, const Acquired& more);
  void add_release(const Past& past, std::uint64_t place, bool within_group);
  bool was_released(Access earlier, std::uint32_t thread) const;

  Stamp now_;
  Stamp start_ = 0;
  Stamp barrier_ = 0;
  std::array<Stamp, max_group_size / warp_size> met_whole_{};  ///< Each warp's last barrier.
  std::array<Stamp, 2> last_fence_{};
  std::array<Stamp, 2> fenced_by_barrier_{};
  Acquired acquired_by_any_;
  Acquired acquired_by_all_;
  std::vector<Thread> threads_;
  std::vector<Release> releases_;
  std::vector<std::uint64_t> released_at_;  ///< By the hash of an address: the places passed on.
};

}  // namespace crosswarp
