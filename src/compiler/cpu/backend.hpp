#pragma once

#include <string>

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"
#include "crosswarp/compile_options.hpp"

namespace crosswarp::cpu {

Image compile_image(const LoweredKernel& kernel, const Variant& variant);
std::string compile_listing(const LoweredKernel& kernel, const Variant& variant, CodeFormat format);

}  // namespace crosswarp::cpu
