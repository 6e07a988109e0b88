#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crosswarp/export.hpp"
#include "crosswarp/launch.hpp"

namespace crosswarp {

class Kernel;

/// A place in a kernel that the CPU cannot run as plain vector code.
struct SlowSpot {
  std::string kind;      ///< "gather", "scatter", "divergent_loop" or "contended_atomic".
  std::string location;  ///< "file:line:column".
  std::string array;     ///< What is accessed; empty for a loop, or if that is not certain.
  std::string message;
  std::string hint;
};

/// Those of a large launch in groups of `group_size` (default: the best size), in the source's
/// order. Each call runs the compiler.
CROSSWARP_API std::vector<SlowSpot> slow_spots(const Kernel& kernel,
                                               std::optional<Size3> group_size = {});

}  // namespace crosswarp
