#include "runtime/check/barrier_checker.hpp"

#include <algorithm>

#include "runtime/check/lanes.hpp"

namespace crosswarp {

bool BarrierChecker::pass(const cpu::CheckCall& call, const cpu::CheckSite& site) {
  const std::uint64_t rounds_before = rounds_;
  warps_ = std::max(warps_, call.warp + 1);
  for_each_lane(call.lanes, [&](std::uint32_t lane) {
    const std::uint32_t thread = call.warp * warp_size + lane;
    const std::uint64_t round = counts_[thread]++;
    Passed& first = recent_[round % recent_.size()];
    if (round == rounds_) {
      ++rounds_;
      first = {call.site, site.index};
      if (site.index >= last_.size()) return;
      last_[site.index] = {round, call.site};
      seen_ |= std::uint64_t{1} << site.index;
    } else if (first.barrier != site.index && rounds_ - round <= recent_.size() && !has_diverged_) {
      // Every later barrier would be out of step too.
      has_diverged_ = true;
      describer_.different_barriers({call.site, thread}, first.site);
    }
  });
  return rounds_ != rounds_before;
}

void BarrierChecker::end_threads(const cpu::CheckCall& call) {
  for_each_lane(call.lanes, [&](std::uint32_t lane) {
    if (call.first[lane] != 0) ended_.emplace_back(call.warp * warp_size + lane, call.first[lane]);
  });
}

void BarrierChecker::end_group() {
  for (const auto& [thread, is_past] : ended_) {
    if (has_diverged_ || counts_[thread] == rounds_) continue;
    for (std::uint64_t left = is_past & seen_; left != 0; left &= left - 1) {
      const Last& last = last_[std::countr_zero(left)];
      if (last.round >= counts_[thread]) describer_.skipped_barrier({last.site, thread});
    }
  }
  ended_.clear();
  std::fill_n(counts_.begin(), warps_ * warp_size, 0);
  warps_ = 0;
  rounds_ = seen_ = 0;
  has_diverged_ = false;
}

}  // namespace crosswarp
