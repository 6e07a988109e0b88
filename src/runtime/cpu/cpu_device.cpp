#include "runtime/cpu/cpu_device.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/cpu/launch_plan.hpp"
#include "runtime/cpu/loaded_image.hpp"
#include "runtime/cpu/run_groups.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/platform/fork_safe_lock.hpp"
#include "runtime/platform/processor.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

Image image_of(const LoweredKernel& kernel, const Variant& variant) {
  static const Digest processor = digest_of(platform::processor_fingerprint());
  return through_disk_cache<Image>(key_of("cpu", processor, kernel, variant),
                                   [&] { return compiler().cpu_image(kernel, variant); });
}

GroupLimits limits_of(const Signature& signature) {
  const std::uint32_t own = signature.max_group_size;
  const std::uint32_t max = own == 0 ? max_group_size : std::min(own, max_group_size);
  const std::uint32_t whole_warps = max < warp_size ? max : max / warp_size * warp_size;
  return {.max_size = max,
          .best_size = std::min(whole_warps, best_group_size),
          .whole_groups = signature.whole_groups};
}

class CpuExecutable final : public Executable {
 public:
  explicit CpuExecutable(const LoweredKernel& kernel)
      : kernel_(kernel), limits_(limits_of(kernel.signature)) {}

  GroupLimits group_limits() const override { return limits_; }

  std::uint64_t free_shared_bytes() const override {
    return max_shared_bytes - std::min(kernel_.traits.shared_bytes, max_shared_bytes);
  }

  void run(const Launch& launch) override {
    const platform::DefaultFloatMode float_mode;
    const LaunchPlan plan = plan_launch(kernel_, launch, WorkerPool::instance().size());
    Code& code = variants_.get(
        plan.variant, [&] { return std::make_unique<Code>(image_of(kernel_, plan.variant)); });
    Faults faults;
    const Job job{kernel_, code.image, plan, launch, faults};
    run_groups(job, code.history);
    faults.throw_if_any(job);
  }

 private:
  struct Code {
    explicit Code(const Image& unloaded) : image(unloaded) {}

    LoadedImage image;
    CostHistory history;
  };

  const LoweredKernel& kernel_;
  const GroupLimits limits_;
  OnceMap<Variant, Code> variants_;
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

  std::unique_ptr<Executable> prepare(const LoweredKernel& kernel) const override {
    return std::make_unique<CpuExecutable>(kernel);
  }
};

}  // namespace

const Device& device() {
  static constexpr CpuDevice instance;
  return instance;
}

std::string listing(const LoweredKernel& kernel, const Counts& group_size, CodeFormat format) {
  Variant variant = variant_for(kernel.traits, {group_size, group_size});
  variant.constant_inputs = true;
  variant.private_accumulators = !kernel.traits.accumulators.empty();
  const platform::DefaultFloatMode float_mode;
  std::mutex own;
  const platform::ForkSafeLock no_fork(own);
  return compiler().cpu_listing(kernel, variant, format);
}

}  // namespace crosswarp::cpu
