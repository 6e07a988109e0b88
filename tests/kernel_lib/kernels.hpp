#pragma once

#include <filesystem>
#include <string_view>

#include "crosswarp/module.hpp"

namespace crosswarp::kernel_lib {

/// Loads a file of tests/kernel_lib/kernels.
inline Module load_kernels(std::string_view file, const CompileOptions& options = {}) {
  return load(std::filesystem::path(CROSSWARP_SOURCE_DIR) / "tests/kernel_lib/kernels" / file,
              options);
}

}  // namespace crosswarp::kernel_lib
