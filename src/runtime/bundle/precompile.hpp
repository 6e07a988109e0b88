// Makes code ahead of time, for devices that need not be present.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/lowered_kernel.hpp"
#include "crosswarp/compile_options.hpp"
#include "crosswarp/launch.hpp"
#include "runtime/bundle/ready_code.hpp"

namespace crosswarp::bundle {

struct Targets {
  std::vector<std::string> names() const;

  bool cpu = false;
  std::set<std::uint32_t, std::greater<>> architectures;  ///< Of PTX, the newest first.
};

/// Takes "cpu", and NVIDIA's names such as "sm_90". Throws LaunchError.
Targets targets_named(std::span<const std::string> names);

/// Variants that serve every launch between them, with fast ones for the usual launches and for
/// those with one of `group_sizes`.
ReadyFamily precompile(const LoweredKernel& kernel, const Targets& targets,
                       std::span<const Size3> group_sizes);

/// The code that a large launch of whole groups runs, for people to read.
std::string listing(const LoweredKernel& kernel, std::string_view target,
                    std::optional<Size3> group_size, CodeFormat format);

}  // namespace crosswarp::bundle
