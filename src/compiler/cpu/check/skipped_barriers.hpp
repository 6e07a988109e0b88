#pragma once

#include "compiler/cpu/check/reporter.hpp"

namespace crosswarp::cpu {

// Reports each barrier that a thread passes, and at the thread's end, the barriers whose later code
// it has run. A thread that misses a barrier is fine if it has returned, but not if it went round.
// Copies of one barrier, as unrolling makes, count as one.
void report_barriers(Reporter& reporter);

}  // namespace crosswarp::cpu
