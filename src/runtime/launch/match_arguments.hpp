#pragma once

#include <span>

#include "core/kernel_signature.hpp"
#include "crosswarp/kernel.hpp"

namespace crosswarp {

/// Only CUDA rounds a launch up to whole groups.
inline Language language_of(const Signature& signature) {
  return signature.whole_groups ? Language::cuda : Language::metal;
}

/// Finds each parameter's argument, by position or name. Only group memory may be left null. In
/// Metal it takes a position if there are more arguments than the others need; in CUDA, never.
/// Throws LaunchError. Exported for the Python extension alone.
CROSSWARP_API void match_arguments(const Signature& signature, std::span<const Argument> arguments,
                                   std::span<const Argument*> matched);

}  // namespace crosswarp
