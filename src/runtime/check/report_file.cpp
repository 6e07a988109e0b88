#include "runtime/check/report_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "runtime/fail.hpp"

namespace crosswarp {

std::string_view name_of(FindingKind kind) {
  constexpr std::array names{
      "out_of_range_read", "out_of_range_write", "misaligned",    "race",
      "same_value_race",   "divergent_barrier",  "inactive_lane", "uninitialised_read",
      "unwritten_output"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_json(std::span<const Finding> findings) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"kind", name_of(finding.kind)},
                    {"severity", finding.is_warning() ? "warning" : "error"},
                    {"kernel", finding.kernel},
                    {"location", finding.location},
                    {"other_location", finding.other_location},
                    {"array", finding.array},
                    {"message", finding.message},
                    {"count", finding.count}});
  }
  return list.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append_to_report_file(std::span<const Finding> findings) {
  const char* path = std::getenv("CROSSWARP_CHECK_REPORT");
  if (!path || !*path) return;
  const std::string line = to_json(findings) + '\n';
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  const ssize_t written = file < 0 ? -1 : write(file, line.data(), line.size());
  const int cause = written < 0 ? errno : ENOSPC;
  if (file >= 0) close(file);
  if (std::cmp_equal(written, line.size())) return;
  fail<Error>("cannot write to '{}', which CROSSWARP_CHECK_REPORT names: {}; the findings were: {}",
              path, std::generic_category().message(cause), line);
}

}  // namespace crosswarp
