// Apple's GPU. Nothing here but `wait_if_used` may be called unless it is wanted, as the first call
// loads Metal.
#pragma once

#include <string_view>

#include "runtime/device.hpp"

namespace crosswarp::apple {

inline constexpr std::string_view device_name = "metal";

/// Null if there is none that can run kernels.
const Device* device();

/// Why there is none, and the remedy.
std::string_view trouble();

void wait_if_used();

}  // namespace crosswarp::apple
