#pragma once

#include <string>

#include "crosswarp/compile_options.hpp"
#include "runtime/device.hpp"

namespace crosswarp::cpu {

const Device& device();

/// The code that a large launch of whole groups runs, for people to read.
std::string listing(const LoweredKernel& kernel, const Counts& group_size, CodeFormat format);

}  // namespace crosswarp::cpu
