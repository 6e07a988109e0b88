#pragma once

#include "ops/fusion/fusion.hpp"

namespace crosswarp::ops {

/// Stores the formula's value for each element of `shape`, to which its operands broadcast.
Array run_map(const Call& call, const Shape& shape);

/// The operands' broadcast shape, or that of `out`, which may be larger.
Shape shape_of_map(const Call& call);

/// Room for a kernel's axes. It has few values, as each is a kernel to compile.
int capacity_for(std::size_t axes);

}  // namespace crosswarp::ops
