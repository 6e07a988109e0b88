#pragma once

#include "compiler/cpu/check/reporter.hpp"

namespace crosswarp::cpu {

// Follows what is computed from a shuffle that read an inactive lane, and reports where that is
// stored, sent, branched on or used as an address. Correct reductions read such lanes all the time,
// and drop the result.
void report_spoilt_shuffles(Reporter& reporter);

}  // namespace crosswarp::cpu
