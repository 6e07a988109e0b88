#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/check_site.hpp"
#include "runtime/check/describer.hpp"

namespace crosswarp {

/// Sees that the n-th barrier of each of a group's threads is the same one, and that a thread with
/// fewer has returned and not gone round them.
class BarrierChecker {
 public:
  explicit BarrierChecker(Describer& describer) : describer_(describer) {}

  /// True if these lanes are the first to pass their barrier.
  bool pass(const cpu::CheckCall& call, const cpu::CheckSite& site);
  void end_threads(const cpu::CheckCall& call);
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

  Describer& describer_;
  std::array<std::uint64_t, max_group_size> counts_{};
  std::uint32_t warps_ = 0;  ///< Those whose counts may not be zero.
  std::uint64_t rounds_ = 0;
  std::array<Passed, 256> recent_{};  ///< By round, modulo their number.
  std::array<Last, 64> last_{};       ///< By barrier; valid for those in `seen_`.
  std::uint64_t seen_ = 0;
  bool has_diverged_ = false;
  std::vector<std::pair<std::uint32_t, std::uint64_t>>
      ended_;  ///< Threads, and what they are past.
};

}  // namespace crosswarp
