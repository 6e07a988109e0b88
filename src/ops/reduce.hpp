#pragma once

#include "ops/fusion/fusion.hpp"

namespace crosswarp::ops {

/// `call` has the `out`, `device` and `poll` of `options`.
Array run_reduction(const Call& call, Reduction reduction, const ReduceOptions& options);

}  // namespace crosswarp::ops
