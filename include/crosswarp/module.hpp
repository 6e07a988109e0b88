#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/export.hpp"
#include "crosswarp/kernel.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

enum class Language : std::uint8_t { metal };

/// How freely floating-point code may be rearranged, as in Metal's compile options.
enum class MathMode : std::uint8_t {
  safe,     ///< IEEE results; a product and a sum in one expression may fuse.
  relaxed,  ///< Reassociation and `fast::` functions; infinities and NaNs are honoured.
  fast,
};

struct CompileOptions {
  Language language = Language::metal;
  std::map<std::string, std::string> defines{};
  std::vector<std::filesystem::path> include_dirs{};
  std::map<std::string, Scalar> constants{};  ///< Function constants, by name or by index ("3").
  MathMode math_mode = MathMode::safe;
};

/// The kernels of one source file. Machine code is made, or read from the cache, on first launch.
class CROSSWARP_API Module {
 public:
  /// Takes a name from `kernel_names`, or a template with its arguments: "scale<float, 4>".
  Kernel operator[](std::string_view name) const;

  const std::vector<std::string>& kernel_names() const;

  struct State;
  explicit Module(std::shared_ptr<State> state);

 private:
  std::shared_ptr<State> state_;
};

CROSSWARP_API Module load(const std::filesystem::path& file, const CompileOptions& options = {});
CROSSWARP_API Module compile(std::string source, const CompileOptions& options = {});

}  // namespace crosswarp
