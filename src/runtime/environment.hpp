#pragma once

#include <cstdint>
#include <optional>

namespace crosswarp {

/// None if the variable is unset or empty. Throws LaunchError unless it is a number in the range.
std::optional<std::uint64_t> environment_number(const char* name, std::uint64_t min,
                                                std::uint64_t max);

}  // namespace crosswarp
