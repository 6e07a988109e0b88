// Hands one launch to the driver.
#pragma once

#include <span>

#include "runtime/cuda/function.hpp"
#include "runtime/cuda/stray_log.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp::cuda {

/// Where a launch's messages go, and the tag that they carry.
struct Sender {
  Address outbox = 0;
  std::uint32_t tag = 0;
};

/// A launch whose bindings have been staged.
struct ReadyLaunch {
  const Function& function;
  const LaunchSizes& sizes;
  std::span<const Binding> bindings;  ///< One for each parameter, the `Residency` table too.
  Sender sender{};
  StrayLog* strays = nullptr;  ///< Set if the function is guarded.
};

/// Fills the launch's parameter block. Returns its dynamic shared bytes.
std::uint64_t fill_block(void* block, const ReadyLaunch& launch);

/// Queues it as grids of its own. Needs a `Card::Scope`.
void queue_launch(const ReadyLaunch& launch);

}  // namespace crosswarp::cuda
