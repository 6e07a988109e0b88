#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/platform/file.hpp"

namespace crosswarp {

/// The folder of cache entries. They hold code that is run, so it must belong to this user and be
/// writable by no other; if not, it acts as an empty, read-only folder.
class CacheFolder {
 public:
  struct Entry {
    std::string name;
    std::uint64_t bytes = 0;
    std::time_t last_use = 0;
  };

  enum class IfMissing : std::uint8_t { leave, create };

  /// CROSSWARP_CACHE_DIR or its default, of which this is a subfolder. Empty if there is neither.
  static std::filesystem::path parent();

  explicit CacheFolder(IfMissing if_missing);

  std::optional<std::string> read(const std::string& name) const;

  /// Readers see the old file or the new one, never a part.
  void write(const std::string& name, std::string_view bytes) const;

  /// The entries, and what interrupted writes left behind.
  std::vector<Entry> list() const;

  /// False, with `errno` set, if the file is still there.
  bool remove(const std::string& name) const;

 private:
  platform::File folder_;
};

}  // namespace crosswarp
