// Chooses how a launch is grouped, and which variant of the kernel's code runs it.
#pragma once

#include <cstdint>

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp::cpu {

inline constexpr std::uint32_t best_group_size = 256;

struct LaunchPlan {
  Variant variant;
  Sizes sizes;
  bool is_brief = false;  ///< It is sure to end sooner than another thread could help.
};

/// The layout that serves these sizes. Sizes that differ share one where they can.
Variant variant_for(const KernelTraits& traits, const LaunchSizes& sizes);

/// Whether code that was made for this variant can run the launch.
bool serves(const Variant& made, const LaunchPlan& plan);

LaunchPlan plan_launch(const LoweredKernel& kernel, const Launch& launch, std::uint32_t workers);

/// For a child that one thread runs alone. The plan holds for any arguments from `root_buffers`.
LaunchPlan plan_small_child(const KernelTraits& traits, LaunchSizes sizes,
                            std::span<const Binding> root_buffers);

bool is_brief(const KernelTraits& traits, const LaunchSizes& sizes);

}  // namespace crosswarp::cpu
