#pragma once

#include <span>

#include "core/lowered_kernel.hpp"
#include "runtime/bundle/ready_code.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/cuda/function.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp::cuda {

inline ptx::Sizes sizes_of(const LaunchSizes& sizes) {
  return {sizes.groups(), sizes.group_size, sizes.total_threads};
}

/// The best variant for a launch on a card of this architecture, private accumulators apart.
ptx::Variant variant_for(std::uint32_t architecture, const Signature& signature,
                         const LaunchSizes& sizes, std::span<const Binding> bindings);

/// The variants of one kernel on one card, each made and loaded when it is first wanted.
class KernelCode {
 public:
  KernelCode(Card& card, const LoweredKernel& kernel, const ReadyCode& ready)
      : card_(card), kernel_(kernel), ready_(ready.ptx) {}

  /// The result's own variant serves `wanted`.
  const Function& function(const ptx::Variant& wanted);

  /// One that takes any group size, and so speaks for the kernel's occupancy.
  const Function& general_function();
  const Residency& residency();

 private:
  Card& card_;
  const LoweredKernel& kernel_;
  const ReadyImages<ptx::Variant, ptx::Image>& ready_;
  OnceMap<ptx::Variant, Function> functions_;
  OnceMap<std::monostate, Residency> residency_;
};

}  // namespace crosswarp::cuda
