#include "runtime/cpu/kernel_code.hpp"

#include "runtime/cache/disk_cache.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/platform/processor.hpp"

namespace crosswarp::cpu {
namespace {

Image image_of(const LoweredKernel& kernel, const Variant& variant) {
  static const Digest processor = digest_of(platform::processor_fingerprint());
  return through_disk_cache<Image>(key_of("cpu", processor, kernel, variant),
                                   [&] { return compiler().cpu_image(kernel, variant); });
}

}  // namespace

KernelCode::Loaded& KernelCode::loaded(const Variant& variant) {
  return variants_.get(variant,
                       [&] { return std::make_unique<Loaded>(image_of(kernel_, variant)); });
}

void KernelCode::run(const Launch& launch, Sender sender) {
  const LaunchPlan plan = plan_launch(kernel_, launch, WorkerPool::instance().size());
  Loaded& code = loaded(plan.variant);
  Faults faults;
  const Job job{kernel_, code.image, plan, launch, faults, sender};
  run_groups(job, code.history);
  faults.throw_if_any(job);
}

}  // namespace crosswarp::cpu
