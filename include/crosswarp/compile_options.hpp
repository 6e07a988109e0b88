#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crosswarp/scalar.hpp"

namespace crosswarp {

enum class Language : std::uint8_t { metal, cuda };

/// How freely floating-point code may be rearranged, as in Metal's compile options.
enum class MathMode : std::uint8_t {
  safe,     ///< IEEE results; a product and a sum in one expression may fuse.
  relaxed,  ///< Reassociation and `fast::` functions; infinities and NaNs are honoured.
  fast,
};

struct CompileOptions {
  std::optional<Language> language{};  ///< Left out: CUDA for a .cu or .cuh file, else Metal.
  std::map<std::string, std::string> defines{};
  std::vector<std::filesystem::path> include_dirs{};
  std::map<std::string, Scalar> constants{};  ///< Function constants, by name or by index ("3").
  MathMode math_mode = MathMode::safe;
  bool strict = false;  ///< Metal only: refuse what Apple's compiler or GPUs would refuse.
};

enum class CodeFormat : std::uint8_t { llvm, assembly };

}  // namespace crosswarp
