#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "crosswarp/check.hpp"
#include "runtime/launch/safety.hpp"

namespace crosswarp {

/// "file:line" of a "file:line:column".
std::string_view line_of(std::string_view location);

/// Collects findings from any thread, one for each kind and pair of lines.
class Findings {
 public:
  /// Adds to `finding.count` if there is one like it. Returns a handle for `count_more`.
  std::size_t add(Finding finding);
  void count_more(std::size_t finding, std::uint64_t count);

  bool has(FindingKind kind) const;

  /// Drops what is suppressed or only follows from another finding. Throws CheckFault if an error
  /// is left, with `other_fault` at the end of its message; else hands on the warnings.
  void report(const Safety& safety, const std::string& other_fault);

 private:
  using Key = std::tuple<FindingKind, std::string, std::string>;

  bool is_explained(const Finding& finding) const;

  std::mutex mutex_;
  std::map<Key, std::size_t> index_;
  std::vector<Finding> findings_;
};

}  // namespace crosswarp
