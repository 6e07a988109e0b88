#pragma once

#include <span>

#include "crosswarp/check.hpp"

namespace crosswarp {

/// Adds one line of JSON to the file that CROSSWARP_CHECK_REPORT names, if it is set. Several
/// processes may share the file. Throws Error if it cannot be written.
void append_to_report_file(std::span<const Finding> findings);

}  // namespace crosswarp
