// Chooses how to scatter, by the data and the device, and does it. docs/scatter.md has the reasons.
#pragma once

#include "ops/scatter/indices.hpp"

namespace crosswarp::ops::scatter {

/// The matrices are on the site's device, hold real numbers, and are not empty. `y` overlaps
/// nothing. It is not written before the indices are known to be in range.
void update(const Site& site, Operation operation, bool is_deterministic, const Matrix& y,
            GivenIndices& refs, const Matrix& x);

}  // namespace crosswarp::ops::scatter
