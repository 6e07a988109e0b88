#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/error.hpp"
#include "crosswarp/export.hpp"

namespace crosswarp {

enum class FindingKind : std::uint8_t {
  out_of_range_read,
  out_of_range_write,
  misaligned,
  race,
  same_value_race,  ///< Threads stored one value in one place. The only kind that is a warning.
  divergent_barrier,
  inactive_lane,
  uninitialised_read,
  unwritten_output,
};

/// The enumerator's own name.
CROSSWARP_API std::string_view name_of(FindingKind kind);

/// All that the checker found of one kind at one source line, or at one pair of lines.
struct Finding {
  FindingKind kind = FindingKind::race;
  std::string kernel{};
  std::string location{};        ///< "file:line:column".
  std::string other_location{};  ///< A race's other access, or the like. May be empty.
  std::string array{};           ///< May be empty.
  std::string message{};         ///< Describes the first case, with its threads and a hint.
  std::uint64_t count = 0;

  bool is_warning() const { return kind == FindingKind::same_value_race; }
};

/// An array of objects, with the members of `Finding`, and "severity": "error" or "warning".
CROSSWARP_API std::string to_json(std::span<const Finding> findings);

/// A checked launch had at least one finding that is not a warning.
class CROSSWARP_API CheckFault : public KernelFault {
 public:
  CheckFault(const std::string& message, std::vector<Finding> findings)
      : KernelFault(message),
        findings_(std::make_shared<const std::vector<Finding>>(std::move(findings))) {}

  /// The warnings too.
  const std::vector<Finding>& findings() const { return *findings_; }

 private:
  std::shared_ptr<const std::vector<Finding>> findings_;
};

}  // namespace crosswarp
