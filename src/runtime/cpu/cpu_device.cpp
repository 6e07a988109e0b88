#include "runtime/cpu/cpu_device.hpp"

#include <algorithm>

#include "core/limits.hpp"

#include "runtime/cpu/checked.hpp"
#include "runtime/cpu/launch_plan.hpp"
#include "runtime/cpu/nested.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/platform/processor.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

// A worker runs one group at a time, whatever its size.
Residency residency_of(const LoweredKernel& kernel) {
  const GroupLimits limits = group_limits_of(kernel.signature, best_group_size);
  const auto declared =
      static_cast<std::uint32_t>(std::min(kernel.traits.shared_bytes, max_shared_bytes));
  Residency residency{.units = WorkerPool::instance().size(),
                      .threads_per_unit = limits.best_size,
                      .max_group_size = limits.max_size,
                      .largest_good_group = limits.best_size,
                      .shared_bytes_per_unit = max_shared_bytes,
                      .fixed_shared_bytes = declared,
                      .free_shared_bytes = static_cast<std::uint32_t>(max_shared_bytes) - declared};
  residency.groups_by_warps.fill(1);
  return residency;
}

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(const LoweredKernel& kernel, const ReadyFamily& ready)
      : family_{kernel, {}, {}}, limits_(group_limits_of(kernel.signature, best_group_size)) {
    add(kernel, ready);
    for (const LoweredKernel& descendant : kernel.descendants) add(descendant, ready);
  }

  GroupLimits group_limits() const override { return limits_; }
  std::uint64_t free_shared_bytes() const override {
    return family_.residency[0].free_shared_bytes;
  }
  Residency residency() const override { return family_.residency[0]; }

  void run(const Launch& launch) override {
    const platform::DefaultFloatMode float_mode;
    if (launch.safety.check) [[unlikely]] {
      run_checked(family_, launch);
    } else if (family_.root.sites.empty() && !family_.root.signature.asks_occupancy) {
      Supervisor supervisor(launch.poll, launch.safety.time_limit);
      family_.code.front().run(launch, supervisor);
    } else {
      run_tree(family_, launch);
    }
  }

 private:
  void add(const LoweredKernel& kernel, const ReadyFamily& ready) {
    family_.code.emplace_back(kernel, ready[family_.code.size()].cpu);
    family_.residency.push_back(residency_of(kernel));
  }

  Family family_;
  const GroupLimits limits_;
};

class CpuDevice final : public Device {
 public:
  std::string_view name() const override { return "cpu"; }

  DeviceInfo info() const override {
    return {.name = std::string(name()),
            .model = platform::processor_model(),
            .compute_units = WorkerPool::instance().size(),
            .warp_size = warp_size,
            .max_group_size = max_group_size,
            .max_threads_per_axis = max_threads_per_axis,
            .max_shared_bytes = max_shared_bytes,
            .max_private_bytes = max_private_bytes,
            .memory_bytes = platform::usable_memory_bytes()};
  }

  std::unique_ptr<Executable> prepare(const LoweredKernel& kernel, const ReadyFamily& ready,
                                      const Origin&) const override {
    return std::make_unique<CpuExecutable>(kernel, ready);
  }
};

}  // namespace

const Device& device() {
  static constexpr CpuDevice instance;
  return instance;
}

GroupLimits limits_of(const Signature& signature) {
  const std::uint32_t own = signature.max_group_size;
  const std::uint32_t max = own == 0 ? max_group_size : std::min(own, max_group_size);
  const std::uint32_t whole_warps = max < warp_size ? max : max / warp_size * warp_size;
  return {.max_size = max,
          .best_size = std::min(whole_warps, best_group_size),
          .whole_groups = signature.whole_groups};
}

}  // namespace crosswarp::cpu
