#include "runtime/cpu/checked.hpp"

#include "runtime/check/checker.hpp"

namespace crosswarp::cpu {
namespace {

// Below this, a launch is checked on one thread, so that what is found is the same every time.
constexpr std::uint64_t threads_worth_sharing = 1 << 16;

// The checker must see the launch's own groups and warps, whether or not the code depends on them.
LaunchPlan checked_plan(const ChildLaunch& launch, std::span<const Binding> root_buffers) {
  KernelTraits traits;
  traits.sees_groups = traits.sees_warps = true;
  LaunchPlan plan = plan_small_child(traits, launch.sizes, root_buffers);
  plan.variant.checked = true;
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
    LaunchPlan plan = checked_plan(child, run_.root.bindings);
    KernelCode::Loaded& code = run_.family.code[child.layout->member].loaded(plan);
    checker_.begin(child, bindings_, code.image.check_sites(),
                   plan.variant.layout == Layout::general);
    const Launch launch{child.sizes, bindings_, run_.check, run_.root.print};
    Faults faults;
    const Job job{child.kernel(),  code.image,           plan,     launch, faults,
                  run_.supervisor, {&run_.tree, &child}, &checker_};
    const bool is_alone =
        child.depth == 0 && child.layout->is_leaf && !checker_.current.synchronises;
    if (is_alone && volume(child.sizes.total_threads) >= threads_worth_sharing) {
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
