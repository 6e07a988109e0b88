#include "runtime/cache/disk_cache.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/build_id.hpp"
#include "crosswarp/cache.hpp"
#include "runtime/cache/cache_folder.hpp"
#include "runtime/environment.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

using IfMissing = CacheFolder::IfMissing;

std::uint64_t max_cache_bytes() {
  return environment_number("CROSSWARP_CACHE_BYTES", 0, INT64_MAX).value_or(1 << 30);
}

std::string entry_name(const Digest& key) {
  const Digest own = key_of(crosswarp_build_id(), key);
  return fmt::format("{:016x}{:016x}", own[1], own[0]);
}

/// It covers the name too, so a sound entry under another's name is damaged.
std::string checksum(const std::string& name, std::string_view payload) {
  return archive(key_of(name, digest_of(payload)));
}

std::uint64_t total_bytes(const std::vector<CacheFolder::Entry>& entries) {
  std::uint64_t bytes = 0;
  for (const CacheFolder::Entry& entry : entries) bytes += entry.bytes;
  return bytes;
}

void remove_least_recently_used(const CacheFolder& folder, std::uint64_t bytes_to_keep) {
  std::vector<CacheFolder::Entry> entries = folder.list();
  std::uint64_t bytes = total_bytes(entries);
  std::ranges::sort(entries, {}, &CacheFolder::Entry::last_use);
  for (const CacheFolder::Entry& entry : entries) {
    if (bytes <= bytes_to_keep) return;
    if (folder.remove(entry.name)) bytes -= entry.bytes;
  }
}

}  // namespace

std::optional<std::string> read_cache_entry(const Digest& key) {
  const std::string name = entry_name(key);
  const std::optional<std::string> bytes = CacheFolder(IfMissing::leave).read(name);
  if (!bytes || bytes->size() < sizeof(Digest)) return std::nullopt;
  std::string payload = bytes->substr(sizeof(Digest));
  if (!bytes->starts_with(checksum(name, payload))) return std::nullopt;
  return payload;
}

void write_cache_entry(const Digest& key, std::string_view payload) {
  const std::string name = entry_name(key);
  const std::string bytes = checksum(name, payload).append(payload);
  const std::uint64_t max_bytes = max_cache_bytes();
  const std::uint64_t headroom = max_bytes / 8;
  if (bytes.size() > max_bytes - headroom) return;

  // Listing a large folder is slow, and processes share no counter. So the key, which is random,
  // picks the writes that make room: on average 16 of them while the headroom fills.
  const CacheFolder folder(IfMissing::create);
  if (key[0] % (headroom / 16 + 1) < bytes.size()) {
    remove_least_recently_used(folder, max_bytes - headroom - bytes.size());
  }
  folder.write(name, bytes);
}

CacheInfo cache_info() {
  const std::vector<CacheFolder::Entry> entries = CacheFolder(IfMissing::leave).list();
  return {.directory = CacheFolder::parent(),
          .entries = entries.size(),
          .bytes = total_bytes(entries),
          .max_bytes = max_cache_bytes()};
}

void clear_cache() {
  const CacheFolder folder(IfMissing::leave);
  for (const CacheFolder::Entry& entry : folder.list()) {
    if (folder.remove(entry.name)) continue;
    const std::string cause = std::generic_category().message(errno);
    fail<Error>("cannot clear the cache in {}: {}", CacheFolder::parent().string(), cause);
  }
}

}  // namespace crosswarp
