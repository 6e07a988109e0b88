#include "runtime/origin.hpp"

#include <fcntl.h>

#include <algorithm>

#include "runtime/cache/digest.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/file.hpp"

namespace crosswarp {
namespace {

bool is_unchanged(const Dependency& dependency) {
  const std::optional<std::string> text = read_header(dependency.path);
  return text ? dependency.contents == digest_of(*text) : !dependency.contents;
}

}  // namespace

std::optional<std::string> read_header(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  const platform::File file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return file.read_all(max_source_bytes);
}

bool are_unchanged(std::span<const Dependency> dependencies) {
  return std::ranges::all_of(dependencies, is_unchanged);
}

void refuse_changed(const Source& source, const std::string& path) {
  fail<CompileError>("{}:1:1: error: {} has changed since this module was loaded; load it again",
                     source.name, path);
}

void Origin::check_unchanged() const {
  const auto changed = std::ranges::find_if_not(dependencies, is_unchanged);
  if (changed != dependencies.end()) refuse_changed(source, changed->path);
}

}  // namespace crosswarp
