#pragma once

#include <span>
#include <string_view>

namespace crosswarp {

struct EmbeddedFile {
  std::string_view path;      ///< Relative to src/kernel_lib.
  std::string_view contents;  ///< Followed by a zero byte.
};

/// The kernel library's headers, and their precompiled forms. The build generates the definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace crosswarp
