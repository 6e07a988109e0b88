// Spreads a launch's groups over the calling thread and the pool.
#pragma once

#include <atomic>

#include "runtime/cpu/workspace.hpp"

namespace crosswarp::cpu {

/// What a group of some code has cost lately. It only steers scheduling, so races are harmless.
class CostHistory {
 public:
  /// In nanoseconds. 0 until the first launch ends.
  double group_cost() const { return group_cost_.load(std::memory_order_relaxed); }

  /// Rises at once and falls slowly: running a long launch alone costs more than sharing a short
  /// one.
  void record(double measured);

 private:
  std::atomic<double> group_cost_ = 0;
};

/// Runs all groups, in chunks that are handed out in rising order, and waits for them.
void run_groups(const Job& job, CostHistory& history);

/// The same on the calling thread alone.
void run_groups_in_order(const Job& job);

}  // namespace crosswarp::cpu
