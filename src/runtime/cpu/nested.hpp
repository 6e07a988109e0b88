#pragma once

#include <deque>
#include <span>

#include "core/residency.hpp"
#include "runtime/cpu/kernel_code.hpp"

namespace crosswarp::cpu {

/// A kernel's code and its descendants', and the `Residency` of each.
struct Family {
  const LoweredKernel& root;
  std::deque<KernelCode> code;
  std::vector<Residency> residency;
};

/// Runs a launch that can send messages, and all that it launches. A wave's small children are
/// shared among the workers as one task, and each large one is spread over them in turn.
void run_tree(Family& family, const Launch& launch);

}  // namespace crosswarp::cpu
