#include "crosswarp/kernel.hpp"

#include "runtime/bundle/precompile.hpp"
#include "runtime/fail.hpp"
#include "runtime/kernel_state.hpp"
#include "runtime/launch/bound_arguments.hpp"
#include "runtime/launch/group_memory.hpp"
#include "runtime/launch/match_arguments.hpp"

namespace crosswarp {

Kernel::Kernel(std::shared_ptr<State> state, std::vector<Array> variables)
    : state_(std::move(state)), variables_(std::move(variables)) {}

const std::string& Kernel::name() const { return state_->lowered.signature.name; }

void Kernel::operator()(std::span<const Argument> arguments, const LaunchOptions& options) const {
  const Placement placement(options.device, arguments);
  Executable& executable = state_->executable_on(placement.device());
  const LaunchSizes sizes =
      checked_sizes(name(), options,
                    options.group_size ? executable.group_limits()
                                       : executable.tuned_limits(options.shared_bytes));
  const Signature& signature = state_->lowered.signature;
  const BoundArguments bound(signature, arguments, options.shared_bytes, placement, variables_);
  if (bound.shared_bytes() > executable.free_shared_bytes()) {
    refuse_shared_bytes(signature, executable.free_shared_bytes(), bound.shared_bytes());
  }
  if (volume(sizes.total_threads) == 0) return;
  try {
    executable.run({sizes, bound.bindings(), options.poll, options.print, Safety::of(options)});
  } catch (const KernelFault& fault) {
    if (bound.shared_bytes() == 0) blame_missing_shared_bytes(signature, fault, "shared_bytes");
    throw;
  }
  bound.copy_back();
}

KernelInfo Kernel::info(std::string_view device) const {
  const LoweredKernel& kernel = state_->lowered;
  const GroupLimits limits = state_->executable_on(device).tuned_limits(0);
  const std::span<const Parameter> parameters = kernel.signature.callers_parameters();
  const auto variables = std::span(kernel.signature.parameters)
                             .subspan(parameters.size(), kernel.signature.variables.size());
  return {.name = name(),
          .language = language_of(kernel.signature),
          .parameters = {parameters.begin(), parameters.end()},
          .variables = {variables.begin(), variables.end()},
          .max_group_size = limits.max_size,
          .best_group_size = limits.best_size,
          .shared_bytes = kernel.traits.shared_bytes,
          .private_bytes = kernel.traits.private_bytes,
          .registers = state_->executable_on(device).registers(),
          .occupancy = occupancy(limits.best_size, 0, device)};
}

Occupancy Kernel::occupancy(std::int64_t group_size, std::int64_t shared_bytes,
                            std::string_view device) const {
  const Executable& executable = state_->executable_on(device);
  const std::uint32_t size =
      checked_group_size(name(), "group_size", group_size, executable.group_limits())[0];
  if (shared_bytes < 0) {
    fail("kernel '{}': shared_bytes must not be negative, but is {}", name(), shared_bytes);
  }
  const Residency residency = executable.residency();
  const std::uint32_t groups = residency.groups_per_unit(size, shared_bytes);
  const double threads = groups * static_cast<double>(round_up(size, warp_size));
  return {.groups_per_unit = groups,
          .resident_groups = groups * residency.units,
          .fraction = std::min(threads / residency.threads_per_unit, 1.0)};
}

LaunchConfig Kernel::launch_config(Size3 total_threads, std::string_view device) const {
  const LaunchSizes sizes = checked_sizes(name(), {.total_threads = total_threads},
                                          state_->executable_on(device).tuned_limits(0));
  return {.groups = widened(sizes.groups()), .group_size = widened(sizes.group_size)};
}

std::string Kernel::code(CodeFormat format, std::optional<Size3> group_size,
                         std::string_view target) const {
  return bundle::listing(state_->lowered, target, group_size, format);
}

}  // namespace crosswarp
