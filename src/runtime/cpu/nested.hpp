#pragma once

#include "runtime/cpu/tree_run.hpp"

namespace crosswarp::cpu {

/// Runs a launch that can send messages, and all that it launches. A wave's small children are
/// shared among the workers as one task, and each large one is spread over them in turn.
void run_tree(Family& family, const Launch& launch);

}  // namespace crosswarp::cpu
