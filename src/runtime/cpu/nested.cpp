#include "runtime/cpu/nested.hpp"

#include <algorithm>

#include <optional>

#include "runtime/cpu/worker_pool.hpp"

namespace crosswarp::cpu {
namespace {

// In a wave with work for all, a child of this many threads is not split.
constexpr std::uint64_t max_threads_for_one_worker = 1 << 14;
constexpr std::uint64_t launches_for_each_worker = 4;

constexpr std::uint64_t threads_between_ticks = 1 << 12;

/// Runs children on the calling thread alone, setting up again only when their kind changes.
class SmallChildren {
 public:
  explicit SmallChildren(TreeRun& run)
      : run_(run), launch_{{}, {}, run.root.poll, run.root.print} {}

  void run(ChildLaunch& child) {
    if (is_like_last(child)) {
      run_.tree.bind(child, bindings_);
      job_->sender.launch = &child;
      workspace_->rebind();
    } else {
      set_up(child);
    }
    workspace_->run(0, groups_);
    if (!workspace_->has_faults()) return;
    workspace_->finish();
    faults_.throw_if_any(*job_);
  }

 private:
  bool is_like_last(const ChildLaunch& child) const {
    return workspace_ && &job_->kernel == &child.kernel() && shared_bytes_ == child.shared_bytes &&
           launch_.sizes.total_threads == child.sizes.total_threads &&
           launch_.sizes.group_size == child.sizes.group_size;
  }

  void set_up(ChildLaunch& child) {
    workspace_.reset();
    run_.bind(child, bindings_);
    launch_.sizes = child.sizes;
    launch_.bindings = bindings_;
    shared_bytes_ = child.shared_bytes;
    plan_ = plan_small_child(child.kernel().traits, child.sizes, run_.root.bindings);
    plan_.variant.unguarded = !run_.root.safety.guards;
    groups_ = volume(plan_.sizes.groups);
    const LoadedImage& image = run_.family.code[child.layout->member].loaded(plan_).image;
    job_.emplace(
        Job{child.kernel(), image, plan_, launch_, faults_, run_.supervisor, {&run_.tree, &child}});
    workspace_.emplace(*job_);
  }

  TreeRun& run_;
  std::vector<Binding> bindings_;
  Launch launch_;
  std::uint32_t shared_bytes_ = 0;
  LaunchPlan plan_{};
  std::uint64_t groups_ = 0;
  Faults faults_;
  std::optional<Job> job_;
  std::optional<Workspace> workspace_;
};

class Wave final : public WorkerPool::Task {
 public:
  Wave(TreeRun& run, std::span<ChildLaunch*> launches)
      : run_(run),
        pool_(WorkerPool::instance()),
        is_broad_(launches.size() >= launches_for_each_worker * pool_.size()),
        launches_(launches) {}

  void run() {
    std::size_t large = 0;
    for (ChildLaunch*& launch : launches_) {
      if (is_small(*launch)) continue;
      run_large(*launch);
      if (!run_.tree.problems().is_empty()) return;
      std::swap(launch, launches_[large++]);
    }
    launches_ = launches_.subspan(large);
    if (launches_.empty()) return;
    const auto helpers = std::min<std::size_t>(launches_.size(), pool_.size()) - 1;
    const bool has_helpers = helpers > 0 && pool_.try_start(*this, helpers);
    help();
    if (has_helpers) pool_.finish();
    while_waiting();
    run_.supervisor.throw_if_stopped();
  }

  void help() noexcept override { take_small(); }
  void while_waiting() noexcept override { run_.supervisor.tick(run_.family.root.signature.name); }

 private:
  bool is_small(const ChildLaunch& launch) const {
    if (launch.depth == 0) return false;
    const std::uint64_t threads = volume(launch.sizes.total_threads);
    return threads <= volume(launch.sizes.group_size) ||
           (is_broad_ && threads <= max_threads_for_one_worker) ||
           is_brief(launch.kernel().traits, launch.sizes);
  }

  void run_large(ChildLaunch& launch) {
    std::vector<Binding> bindings;
    run_.bind(launch, bindings);
    run_.family.code[launch.layout->member].run(
        {launch.sizes, bindings, run_.root.poll, run_.root.print, run_.root.safety},
        run_.supervisor, {&run_.tree, &launch});
    if (launch.depth != 0) run_.supervisor.tick(launch.kernel().signature.name);
    run_.supervisor.throw_if_stopped();
  }

  void take_small() noexcept {
    Problems& problems = run_.tree.problems();
    const std::size_t chunk = std::max<std::size_t>(launches_.size() / (16 * pool_.size()), 1);
    std::uint64_t threads = 0;
    try {
      SmallChildren children(run_);
      for (std::size_t first = 0; (first = next_.fetch_add(chunk)) < launches_.size();) {
        for (ChildLaunch*& launch :
             launches_.subspan(first, std::min(chunk, launches_.size() - first))) {
          for (;; launch = launch->next) {
            if (!problems.is_empty() || run_.supervisor.has_stopped()) return;
            children.run(*launch);
            threads += volume(launch->sizes.total_threads);
            if (threads >= threads_between_ticks) {
              threads = 0;
              run_.supervisor.tick(launch->kernel().signature.name);
            }
            if (!launch->layout->is_leaf || !launch->next || !is_small(*launch->next)) break;
          }
        }
      }
    } catch (...) {
      problems.stop();
    }
  }

  TreeRun& run_;
  WorkerPool& pool_;
  const bool is_broad_;
  std::span<ChildLaunch*> launches_;
  alignas(64) std::atomic<std::size_t> next_ = 0;
};

}  // namespace

void run_tree(Family& family, const Launch& launch) {
  TreeRun run(family, launch);
  run.tree.run([&](std::span<ChildLaunch*> wave) { Wave(run, wave).run(); });
}

}  // namespace crosswarp::cpu
