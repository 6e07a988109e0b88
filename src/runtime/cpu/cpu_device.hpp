#pragma once

#include "runtime/device.hpp"

namespace crosswarp::cpu {

const Device& device();

GroupLimits limits_of(const Signature& signature);

}  // namespace crosswarp::cpu
