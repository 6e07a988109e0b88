#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "crosswarp/compile_options.hpp"
#include "crosswarp/export.hpp"

namespace crosswarp {

struct TranslateOptions {
  Language to = Language::metal;
  std::vector<std::string> kernels{};  ///< Such as "scale" or "scale<float, 4>". Empty for all.
  std::map<std::string, std::string> defines{};
  std::vector<std::filesystem::path> include_dirs{};
  bool narrow_double = false;  ///< Makes each `double` a `float`, in place of refusing it.
};

/// CUDA's kernels as one Metal file that stands alone, and that has passed strict mode. Throws a
/// CompileError, with the line and a remedy, for what Metal cannot express.
CROSSWARP_API std::string translate(std::string source, const TranslateOptions& options = {});
CROSSWARP_API std::string translate_file(const std::filesystem::path& file,
                                         const TranslateOptions& options = {});

}  // namespace crosswarp
