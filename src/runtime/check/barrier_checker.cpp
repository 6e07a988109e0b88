#include "runtime/check/barrier_checker.hpp"

#include <algorithm>

#include "runtime/check/lanes.hpp"

namespace crosswarp {

void BarrierChecker::arrive(std::uint32_t site, std::uint32_t barrier, std::uint32_t thread,
                            std::uint64_t round) {
  Passed& first = recent_[round % recent_.size()];
  if (round == rounds_) {
    ++rounds_;
    first = {site, barrier};
    if (barrier >= last_.size()) return;
    last_[barrier] = {round, site};
    seen_ |= std::uint64_t{1} << barrier;
  } else if (first.barrier != barrier && rounds_ - round <= recent_.size() && !has_diverged_) {
    // Every later barrier would be out of step too.
    has_diverged_ = true;
    describer_.different_barriers({site, thread}, first.site);
  }
}

bool BarrierChecker::pass(const CheckCall& call, const CheckSite& site) {
  const std::uint64_t rounds_before = rounds_;
  Warp& warp = warp_of(call);
  const std::uint32_t first_thread = call.warp * warp_size;
  if ((call.lanes & ~warp.in_step) != 0) {
    for_each_lane(call.lanes, [&](std::uint32_t lane) {
      arrive(call.site, site.index, first_thread + lane, warp.count_of(lane));
      warp.counts[lane] = warp.count_of(lane) + 1;
    });
    warp.in_step &= ~call.lanes;
  } else {
    for_each_lane(warp.in_step & ~call.lanes,
                  [&](std::uint32_t lane) { warp.counts[lane] = warp.count; });
    warp.in_step = call.lanes;
    arrive(call.site, site.index, first_thread + std::countr_zero(call.lanes), warp.count++);
  }
  return rounds_ != rounds_before;
}

void BarrierChecker::end_threads(const CheckCall& call) {
  Warp& warp = warp_of(call);
  if (warp.ended == 0) {
    warp.is_past = call.first;
  } else {
    for_each_lane(call.lanes, [&](std::uint32_t lane) { warp.is_past[lane] = call.first[lane]; });
  }
  warp.ended |= call.lanes;
}

void BarrierChecker::end_group() {
  for (std::uint32_t number = 0; number < used_warps_; ++number) {
    Warp& warp = warps_[number];
    const std::uint32_t passed_all = warp.count == rounds_ ? warp.in_step : 0;
    for_each_lane(has_diverged_ ? 0 : warp.ended & ~passed_all, [&](std::uint32_t lane) {
      for (std::uint64_t left = warp.is_past[lane] & seen_; left != 0; left &= left - 1) {
        const Last& last = last_[std::countr_zero(left)];
        if (last.round >= warp.count_of(lane)) {
          describer_.skipped_barrier({last.site, number * warp_size + lane});
        }
      }
    });
    warp.in_step = ~0U;
    warp.ended = 0;
    warp.count = 0;
  }
  used_warps_ = 0;
  rounds_ = seen_ = 0;
  has_diverged_ = false;
}

}  // namespace crosswarp
