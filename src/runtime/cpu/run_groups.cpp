#include "runtime/cpu/run_groups.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "runtime/cpu/worker_pool.hpp"

namespace crosswarp::cpu {
namespace {

// All in nanoseconds.
constexpr double work_per_thread = 5e3;  // Less is not worth another thread.
constexpr double min_chunk_time = 1.5e3;
constexpr double max_chunk_time = 2e6;
constexpr double tick_interval = 1e6;

double now() {
  const auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::nano>(time).count();
}

std::uint64_t groups_in(double time, double group_cost) {
  return static_cast<std::uint64_t>(std::min(time / group_cost, 1e18));
}

/// One thread's running time and the groups that it ran.
class Pace {
 public:
  explicit Pace(double expected_group_cost) : latest_group_cost_(expected_group_cost) {}

  void count(std::uint64_t groups) {
    const double end = now();
    latest_group_cost_ = std::max(end - clock_, 1.0) / static_cast<double>(groups);
    clock_ = end;
    groups_ += groups;
  }

  double clock() const { return clock_; }
  bool has_run() const { return groups_ != 0; }
  double latest_group_cost() const { return latest_group_cost_; }
  double mean_group_cost() const {
    return std::max(clock_ - start_, 1.0) / static_cast<double>(groups_);
  }

 private:
  const double start_ = now();
  double clock_ = start_;
  double latest_group_cost_;  // 0 if unknown.
  std::uint64_t groups_ = 0;
};

class SharedGroups final : public WorkerPool::Task {
 public:
  SharedGroups(const Job& job, std::uint64_t groups, double expected_group_cost)
      : job_(job),
        pool_(WorkerPool::instance()),
        groups_(groups),
        batch_(std::clamp<std::uint64_t>(groups / pool_.size(), 1, job.image.batch_groups())),
        expected_group_cost_(expected_group_cost) {}

  SharedGroups(const SharedGroups&) = delete;
  SharedGroups& operator=(const SharedGroups&) = delete;

  ~SharedGroups() {
    if (!has_helpers_) return;
    next_.store(groups_, std::memory_order_relaxed);
    pool_.finish();
  }

  /// The caller's part. It asks for help before each chunk, since the launch may prove longer than
  /// expected, and the pool may have been busy with another thread's launch.
  void lead(Workspace& workspace, CostHistory& history) {
    Pace pace(expected_group_cost_);
    double next_tick = pace.clock() + tick_interval;
    for (;;) {
      const bool is_long = has_helpers_ || invite_helpers(pace.latest_group_cost());
      const bool takes_rest = !is_long && pace.has_run();
      if (!run_chunk(workspace, pace, takes_rest)) break;
      if (pace.clock() < next_tick) continue;
      while_waiting();
      next_tick = now() + tick_interval;
    }
    workspace.finish();
    if (pace.has_run()) history.record(pace.mean_group_cost());
  }

  void help() noexcept override {
    if (remaining() == 0) return;
    try {
      Workspace workspace(job_);
      Pace pace(expected_group_cost_);
      while (run_chunk(workspace, pace, false)) continue;
      workspace.finish();
    } catch (const std::exception&) {
      return;  // With no memory for a workspace, this thread leaves the groups to the others.
    }
  }

  void while_waiting() noexcept override { job_.supervisor.tick(job_.kernel.signature.name); }

 private:
  std::uint64_t remaining() const { return groups_ - next_.load(std::memory_order_relaxed); }

  /// False if what is left is too little to share.
  bool invite_helpers(double group_cost) {
    const std::uint64_t left = remaining();
    const double worth = group_cost == 0 ? INFINITY : group_cost * left / work_per_thread;
    if (worth < 2) return false;
    const auto threads = static_cast<std::uint32_t>(std::min(
        {worth, pool_.spare_threads() + 1.0, static_cast<double>(ceil_div(left, batch_))}));
    has_helpers_ = threads > 1 && pool_.try_start(*this, threads - 1);
    return true;
  }

  /// Chunks shrink with what is left, so that threads end together whatever their groups cost.
  std::uint64_t chunk_size(std::uint64_t left, double group_cost) const {
    if (group_cost == 0) return batch_;
    const std::uint64_t parts = 4ULL * pool_.size();
    const std::uint64_t least = std::min(groups_in(min_chunk_time, group_cost), groups_ / parts);
    const std::uint64_t most = groups_in(max_chunk_time, group_cost);
    return round_up(std::max({std::min(left / parts, most), least, batch_}), batch_);
  }

  /// False once no groups are left to take.
  bool run_chunk(Workspace& workspace, Pace& pace, bool takes_rest) {
    if (job_.supervisor.has_stopped()) return false;
    std::uint64_t first = next_.load(std::memory_order_relaxed);
    std::uint64_t count = 0;
    do {
      const std::uint64_t left = groups_ - first;
      if (left == 0) return false;
      count = takes_rest ? left : std::min(left, chunk_size(left, pace.latest_group_cost()));
    } while (!next_.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
    workspace.run(first, count);
    pace.count(count);
    return first + count < groups_;
  }

  const Job& job_;
  WorkerPool& pool_;
  const WorkerPool::Caller caller_{pool_};
  const std::uint64_t groups_;
  const std::uint64_t batch_;
  const double expected_group_cost_;
  bool has_helpers_ = false;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace

void CostHistory::record(double measured) {
  const double old = group_cost();
  // Small changes are dropped, so that threads which launch one kernel seldom write to this line.
  if (measured > old * 1.25 || measured < old * 0.8) {
    group_cost_.store(std::max(measured, old / 2), std::memory_order_relaxed);
  }
}

void run_groups_in_order(const Job& job) {
  constexpr std::uint64_t chunk = 64;
  Workspace workspace(job);
  const std::uint64_t groups = volume(job.plan.sizes.groups);
  for (std::uint64_t first = 0; first < groups && job.supervisor.tick(job.kernel.signature.name);
       first += chunk) {
    workspace.run(first, std::min(chunk, groups - first));
  }
  workspace.finish();
}

void run_groups(const Job& job, CostHistory& history) {
  Workspace workspace(job);
  const std::uint64_t groups = volume(job.plan.sizes.groups);
  if (groups == 1 || job.plan.is_brief) {
    workspace.run(0, groups);
    workspace.finish();
  } else {
    SharedGroups(job, groups, history.group_cost()).lead(workspace, history);
  }
}

}  // namespace crosswarp::cpu
