#include "runtime/cpu/faults.hpp"

#include <algorithm>

#include "runtime/cpu/workspace.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::cpu {
namespace {

Counts global_position(const Fault& fault, const LaunchPlan& plan) {
  return LaunchSizes{plan.sizes.total_threads, plan.sizes.group_size}.position_of(
      fault.group, fault.thread_in_group, plan.variant.layout == Layout::general);
}

std::string describe_write(FaultSite site, std::int64_t offset, const Job& job) {
  if (site.parameter != FaultSite::no_parameter) {
    const Parameter& parameter = job.kernel.signature.parameters[site.parameter];
    site.array = parameter.name;
    // A child's pointer may start beyond its buffer.
    site.array_bytes = std::max<std::int64_t>(job.launch.bindings[site.parameter].extent.after, 0);
    site.element_bytes = std::max<std::uint64_t>(parameter.element_bytes, 1);
  }
  if (site.array.empty()) return "wrote outside every array that this pointer can come from";
  if (!job.plan.variant.large_buffers && offset < -static_cast<std::int64_t>(large_buffer_bytes)) {
    return fmt::format("wrote to {} at an index that is wrong by 2 GiB or more", site.array);
  }
  const auto element = static_cast<std::int64_t>(site.element_bytes);
  const std::uint64_t count = site.array_bytes / site.element_bytes;
  return fmt::format("wrote {0}[{1}], but {0} has {2} element{3}", site.array,
                     offset / element - (offset % element < 0 ? 1 : 0), count,
                     count == 1 ? "" : "s");
}

}  // namespace

void Faults::add(const Fault& fault) {
  if (fault.count == 0) return;
  const std::scoped_lock lock(mutex_);
  const std::uint64_t count = first_.count + fault.count;
  if (first_.count == 0 ||
      std::lexicographical_compare(fault.group.rbegin(), fault.group.rend(), first_.group.rbegin(),
                                   first_.group.rend())) {
    first_ = fault;
  }
  first_.count = count;
}

void Faults::throw_if_any(const Job& job) const {
  if (first_.count == 0) return;
  const FaultSite& site = job.image.fault_sites().at(first_.site);
  if (site.is_read) {
    fail<KernelFault>(
        "{}: kernel '{}' read through a pointer that is into none of the launch's arrays\n"
        "  in thread ({}) of ({})\n"
        "  hint: an address that is kept in memory must be into an array that is also an argument",
        site.location, job.kernel.signature.name,
        fmt::join(global_position(first_, job.plan), ", "),
        fmt::join(job.plan.sizes.total_threads, ", "));
  }
  fail<KernelFault>(
      "{}: kernel '{}' {}\n  in thread ({}) of ({}){}\n"
      "  hint: guard the write with a test such as `if (i < n)`, or launch fewer threads",
      site.location, job.kernel.signature.name, describe_write(site, first_.offset, job),
      fmt::join(global_position(first_, job.plan), ", "),
      fmt::join(job.plan.sizes.total_threads, ", "),
      first_.count > 1 ? fmt::format("; writes out of range in all: {}", first_.count) : "");
}

}  // namespace crosswarp::cpu
