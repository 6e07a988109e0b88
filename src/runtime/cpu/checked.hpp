#pragma once

#include "runtime/cpu/tree_run.hpp"

namespace crosswarp::cpu {

/// Runs a launch and its descendants under the checker, one at a time, and reports what it finds.
void run_checked(Family& family, const Launch& launch);

}  // namespace crosswarp::cpu
