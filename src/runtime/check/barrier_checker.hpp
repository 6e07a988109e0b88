#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/check_site.hpp"
#include "runtime/check/describer.hpp"

namespace crosswarp {

/// Sees that the n-th barrier of each of a group's threads is the same one, and that a thread with
/// fewer has returned and not gone round them.
class BarrierChecker {
 public:
  explicit BarrierChecker(Describer& describer) : describer_(describer) {}

  /// True if these lanes are the first to pass their barrier.
  bool pass(const CheckCall& call, const CheckSite& site);
  void end_threads(const CheckCall& call);
  void end_group();

 private:
  struct Passed {
    std::uint32_t site;
    std::uint32_t barrier;  ///< The same for copies of one barrier.
  };
  struct Last {
    std::uint64_t round;
    std::uint32_t site;
  };

  struct Warp {
    std::uint32_t in_step = ~0U;  ///< The lanes that have passed `count` barriers together.
    std::uint32_t ended = 0;
    std::uint64_t count = 0;
    std::array<std::uint64_t, warp_size> counts{};  ///< Of the other lanes.
    std::array<std::uint64_t, warp_size>
        is_past{};  ///< Of those that ended: see `CheckEvent::end`.

    std::uint64_t count_of(std::uint32_t lane) const {
      return (in_step >> lane & 1) != 0 ? count : counts[lane];
    }
  };

  Warp& warp_of(const CheckCall& call) {
    used_warps_ = std::max(used_warps_, call.warp + 1);
    return warps_[call.warp];
  }
  void arrive(std::uint32_t site, std::uint32_t barrier, std::uint32_t thread, std::uint64_t round);

  Describer& describer_;
  std::array<Warp, max_group_size / warp_size> warps_{};
  std::uint32_t used_warps_ = 0;
  std::uint64_t rounds_ = 0;
  std::array<Passed, 256> recent_{};  ///< By round, modulo their number.
  std::array<Last, 64> last_{};       ///< By barrier; valid for those in `seen_`.
  std::uint64_t seen_ = 0;
  bool has_diverged_ = false;
};

}  // namespace crosswarp
