// The disk cache. Whatever goes wrong with it costs only time: a read misses, a write does nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/cache/archive.hpp"

namespace crosswarp {

/// Keys need not cover our own version: each build has its own entries.
std::optional<std::string> read_cache_entry(const Digest& key);
void write_cache_entry(const Digest& key, std::string_view payload);

/// The stored value if `is_current` accepts it, else that of `make`, which is then stored.
template <class Value, class Make, class IsCurrent>
Value through_disk_cache(const Digest& key, const Make& make, const IsCurrent& is_current) {
  if (const std::optional<std::string> payload = read_cache_entry(key)) {
    std::optional<Value> stored = ArchiveReader::read<Value>(*payload);
    if (stored && is_current(*stored)) return std::move(*stored);
  }
  Value value = make();
  write_cache_entry(key, archive(value));
  return value;
}

template <class Value, class Make>
Value through_disk_cache(const Digest& key, const Make& make) {
  return through_disk_cache<Value>(key, make, [](const Value&) { return true; });
}

}  // namespace crosswarp
