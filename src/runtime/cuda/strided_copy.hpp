#pragma once

#include "crosswarp/array.hpp"

namespace crosswarp::cuda {

/// Copies between any two layouts on one card, with a kernel.
void copy_strided(const Array& from, const Array& to);

}  // namespace crosswarp::cuda
