#pragma once

#include <string_view>

namespace crosswarp {

/// A hash of the sources and the LLVM version that decide what the compiler produces.
std::string_view build_id();

}  // namespace crosswarp
