#include "runtime/cpu/checked.hpp"

#include <algorithm>

#include "runtime/check/checker.hpp"
#include "runtime/cpu/worker_pool.hpp"

namespace crosswarp::cpu {
namespace {

// A short launch is checked on one thread, so that what is found is the same every time.
bool is_worth_sharing(const ChildLaunch& launch) {
  return volume(launch.sizes.total_threads) >=
         (launch.kernel().traits.has_loops ? 1 << 12 : 1 << 16);
}

// The checker must see the launch's own groups and warps, whether or not the code depends on them.
LaunchPlan checked_plan(const ChildLaunch& child, const Launch& launch, const Launch& root) {
  KernelTraits traits;
  traits.sees_groups = traits.sees_warps = true;
  LaunchPlan plan = plan_small_child(traits, child.sizes, root.bindings);
  plan.variant.checked = true;
  if (child.depth != 0 || !child.layout->is_leaf) return plan;

  // With no other launch about, its inputs and its accumulators cannot race.
  const Variant plain = plan_launch(child.kernel(), launch, WorkerPool::instance().size()).variant;
  plan.variant.reversed_views = plain.reversed_views;
  plan.variant.constant_inputs = plain.constant_inputs;
  plan.variant.private_accumulators =
      plain.private_accumulators && std::ranges::none_of(root.bindings, &Binding::must_be_filled);
  return plan;
}

class CheckedRun {
 public:
  CheckedRun(Family& family, const Launch& launch)
      : run_(family, launch), checker_(family.root, launch) {}

  void run() {
    try {
      run_.tree.run([&](std::span<ChildLaunch*> wave) {
        for (ChildLaunch* launch : wave) run_one(*launch);
      });
    } catch (const KernelFault& fault) {
      checker_.findings.report(run_.root.safety, fault.what());
      throw;
    }
    checker_.check_outputs();
    // The checker describes a stray write better, unless it could not tell which array it was meant
    // for.
    const bool is_described = checker_.findings.has(FindingKind::out_of_range_write);
    checker_.findings.report(run_.root.safety, is_described ? "" : guards_fault_);
    if (!guards_fault_.empty()) throw KernelFault(guards_fault_);
  }

 private:
  void run_one(ChildLaunch& child) {
    run_.bind(child, bindings_);
    const Launch launch{child.sizes, bindings_, run_.root.poll, run_.root.print};
    LaunchPlan plan = checked_plan(child, launch, run_.root);
    KernelCode::Loaded& code = run_.family.code[child.layout->member].loaded(plan);
    checker_.begin(child, bindings_, code.image.check_sites(),
                   plan.variant.layout == Layout::general);
    Faults faults;
    const Job job{child.kernel(),  code.image,           plan,     launch, faults,
                  run_.supervisor, {&run_.tree, &child}, &checker_};
    if (checker_.current.groups_are_unordered && is_worth_sharing(child)) {
      run_groups(job, code.history);
    } else {
      run_groups_in_order(job);
    }
    run_.supervisor.throw_if_stopped();
    checker_.throw_if_failed();
    try {
      if (guards_fault_.empty()) faults.throw_if_any(job);
    } catch (const KernelFault& fault) {
      guards_fault_ = fault.what();
    }
  }

  TreeRun run_;
  Checker checker_;
  std::vector<Binding> bindings_;
  std::string guards_fault_;
};

}  // namespace

void run_checked(Family& family, const Launch& launch) {
  std::make_unique<CheckedRun>(family, launch)->run();
}

}  // namespace crosswarp::cpu
