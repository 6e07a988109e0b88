// A container's limits, from version 1 or 2 of Linux's control groups.
#pragma once

#include <cstdint>
#include <filesystem>

namespace crosswarp::platform {

inline constexpr std::uint64_t no_limit = UINT64_MAX;

/// The CPU quota, rounded up to whole cores. `root` holds `proc` and `sys`.
std::uint64_t cgroup_cores(const std::filesystem::path& root);
std::uint64_t cgroup_memory_bytes(const std::filesystem::path& root);

}  // namespace crosswarp::platform
