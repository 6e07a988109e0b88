#pragma once

#include <span>

#include "core/kernel_signature.hpp"
#include "crosswarp/kernel.hpp"

namespace crosswarp {

/// Finds each parameter's argument, by position or name. Only group memory may be left null: it
/// takes a position only if there are more arguments than the other parameters need.
/// Throws LaunchError. Exported for the Python extension alone.
CROSSWARP_API void match_arguments(const Signature& signature, std::span<const Argument> arguments,
                                   std::span<const Argument*> matched);

}  // namespace crosswarp
