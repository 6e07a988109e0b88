#include "runtime/cpu/kernel_code.hpp"

#include "runtime/cache/disk_cache.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::cpu {

Image image_of(const LoweredKernel& kernel, const Variant& variant, std::string_view need) {
  static const Digest processor = digest_of(platform::processor_fingerprint());
  return through_disk_cache<Image>(key_of("cpu", processor, kernel, variant),
                                   [&] { return compiler(need).cpu_image(kernel, variant); });
}

KernelCode::Loaded& KernelCode::loaded(LaunchPlan& plan) {
  const auto* ready = ready_.find([&](const Variant& made) { return serves(made, plan); });
  // Code for groups of any shape can be many times slower, which is worth a compile to avoid.
  const bool is_slow =
      ready && ready->first.layout == Layout::general && plan.variant.layout != Layout::general;
  if (is_slow && has_compiler()) ready = nullptr;
  if (ready) plan.variant = ready->first;
  return variants_.get(plan.variant, [&] {
    return std::make_unique<Loaded>(ready ? ready->second
                                          : image_of(kernel_, plan.variant, ready_.gap));
  });
}

void KernelCode::run(const Launch& launch, Supervisor& supervisor, Sender sender) {
  LaunchPlan plan = plan_launch(kernel_, launch, WorkerPool::instance().size());
  Loaded& code = loaded(plan);
  Faults faults;
  const Job job{kernel_, code.image, plan, launch, faults, supervisor, sender};
  run_groups(job, code.history);
  supervisor.throw_if_stopped();
  faults.throw_if_any(job);
}

}  // namespace crosswarp::cpu
