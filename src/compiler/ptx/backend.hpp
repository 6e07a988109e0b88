// The NVIDIA back end: kernel IR to PTX. backend.cpp lists its steps.
#pragma once

#include <string>

#include "core/lowered_kernel.hpp"
#include "core/ptx_abi.hpp"
#include "crosswarp/compile_options.hpp"

namespace crosswarp::ptx {

Image compile_image(const LoweredKernel& kernel, const Variant& variant);

/// Its assembly is PTX.
std::string compile_listing(const LoweredKernel& kernel, const Variant& variant, CodeFormat format);

}  // namespace crosswarp::ptx
