#pragma once

#include <string_view>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

// Links an object file into an image's `bytes`, `fixups` and `entry_offset`. Unlike a shared
// library, an image loads without a file, so it runs where nothing on disk may be written or run.
Image link_image(std::string_view object, std::string_view entry);

}  // namespace crosswarp::cpu
