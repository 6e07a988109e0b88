#pragma once

#include <string_view>

#include "crosswarp/array.hpp"
#include "crosswarp/body_kernel.hpp"
#include "crosswarp/cache.hpp"
#include "crosswarp/check.hpp"
#include "crosswarp/device.hpp"
#include "crosswarp/dtype.hpp"
#include "crosswarp/error.hpp"
#include "crosswarp/expression.hpp"
#include "crosswarp/image.hpp"
#include "crosswarp/kernel.hpp"
#include "crosswarp/launch.hpp"
#include "crosswarp/module.hpp"
#include "crosswarp/operations.hpp"
#include "crosswarp/scalar.hpp"
#include "crosswarp/scatter.hpp"
#include "crosswarp/translate.hpp"

namespace crosswarp {

CROSSWARP_API std::string_view version();

}  // namespace crosswarp
