#pragma once

#include <span>
#include <string>
#include <vector>

#include "crosswarp/check.hpp"

namespace crosswarp {

/// The lines whose findings are dropped: a launch's own, and those in CROSSWARP_SUPPRESS.
class Suppressions {
 public:
  /// Throws LaunchError for an entry that is not "file:line".
  explicit Suppressions(std::span<const std::string> lines);

  /// An entry may leave out the file's folders.
  bool covers(const Finding& finding) const;

 private:
  void add(std::string_view entry, std::string_view origin);

  std::vector<std::string> lines_;
};

}  // namespace crosswarp
