#pragma once

#include <string>

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"
#include "crosswarp/compile_options.hpp"
#include "crosswarp/slow_spots.hpp"

namespace crosswarp::cpu {

Image compile_image(const LoweredKernel& kernel, const Variant& variant);
std::string compile_listing(const LoweredKernel& kernel, const Variant& variant, CodeFormat format);
std::vector<SlowSpot> find_slow_spots(const LoweredKernel& kernel, const Variant& variant);

}  // namespace crosswarp::cpu
