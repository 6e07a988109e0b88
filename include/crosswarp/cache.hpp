#pragma once

#include <cstdint>
#include <filesystem>

#include "crosswarp/export.hpp"

namespace crosswarp {

struct CacheInfo {
  std::filesystem::path directory;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

CROSSWARP_API CacheInfo cache_info();

/// Deletes the disk cache's entries, and nothing else in its folder.
CROSSWARP_API void clear_cache();

}  // namespace crosswarp
