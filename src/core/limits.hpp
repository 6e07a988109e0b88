#pragma once

#include <cstdint>

namespace crosswarp {

inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t max_group_size = 1024;
inline constexpr std::uint64_t max_threads_per_axis = 0xffff'ffff;
inline constexpr std::uint64_t max_shared_bytes = 1 << 20;
inline constexpr std::uint64_t max_private_bytes = 512 << 10;

}  // namespace crosswarp
