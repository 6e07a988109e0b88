#pragma once

#include <array>
#include <cstdint>

namespace crosswarp {

/// How a launch message starts.
struct LaunchWords {
  std::array<std::uint32_t, 3> count;  ///< Threads; in a `bad_launch`, whatever the code gave.
  std::array<std::uint32_t, 3> group_size;
  std::uint64_t shared_bytes;
  std::uint64_t stream;
  std::uint64_t origin;  ///< The sender's group; in a `bad_launch`, the launch's site.
};

inline constexpr std::uint32_t launch_words = sizeof(LaunchWords) / sizeof(std::uint64_t);

/// CUDA's own numbers. Those below `first_named_stream` that have no name mean the group's stream.
inline constexpr std::uint64_t tail_stream = 3;
inline constexpr std::uint64_t fresh_stream = 4;
inline constexpr std::uint64_t first_named_stream = 16;

}  // namespace crosswarp
