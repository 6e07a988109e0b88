#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/source.hpp"

namespace crosswarp {

inline constexpr std::size_t max_source_bytes = 256 << 20;

/// A module's source, and the files that it included when it was loaded.
struct Origin {
  /// Throws CompileError if one of those files has changed.
  void check_unchanged() const;

  Source source;
  std::vector<Dependency> dependencies;
};

/// As for the front end, a folder, device or pipe counts as no file.
std::optional<std::string> read_header(const std::string& path);

bool are_unchanged(std::span<const Dependency> dependencies);

[[noreturn]] void refuse_changed(const Source& source, const std::string& path);

}  // namespace crosswarp
