#include "runtime/check/suppressions.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/check/findings.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {

Suppressions::Suppressions(std::span<const std::string> lines) {
  for (const std::string& line : lines) add(line, "suppress");
  const char* variable = std::getenv("CROSSWARP_SUPPRESS");
  for (std::string_view rest = variable ? variable : ""; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find_first_of(",\n"));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    const std::size_t start = entry.find_first_not_of(" \t\r");
    if (start == std::string_view::npos) continue;
    add(entry.substr(start, entry.find_last_not_of(" \t\r") + 1 - start), "CROSSWARP_SUPPRESS");
  }
}

void Suppressions::add(std::string_view entry, std::string_view origin) {
  const std::size_t colon = entry.find_last_not_of("0123456789");
  if (colon == std::string_view::npos || colon == 0 || colon + 1 == entry.size() ||
      entry[colon] != ':') {
    fail("{} takes lines such as 'kernel.metal:12', but got '{}'", origin, entry);
  }
  lines_.emplace_back(entry);
}

bool Suppressions::covers(const Finding& finding) const {
  return std::ranges::any_of(lines_, [&](const std::string& entry) {
    const auto is_end_of = [&](std::string_view text) {
      return text == entry || text.ends_with('/' + entry);
    };
    // A location that was pasted with its column is understood too.
    const auto names = [&](std::string_view location) {
      return is_end_of(line_of(location)) || is_end_of(location);
    };
    return names(finding.location) || names(finding.other_location);
  });
}

}  // namespace crosswarp
