#pragma once

#include <string_view>

#include "core/compiler_interface.hpp"

namespace crosswarp {

Digest digest_of(std::string_view bytes);

}  // namespace crosswarp
