#include "runtime/cache/cache_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>

#include "runtime/platform/system.hpp"

namespace crosswarp {
namespace {

namespace fs = std::filesystem;
using platform::File;

constexpr std::string_view suffix = ".entry";
constexpr std::size_t max_entry_bytes = 1 << 30;
constexpr std::time_t last_use_resolution = 60;  // Seconds. It spares most reads a write.

bool is_private(const File& file, struct stat& status) {
  return file && fstat(file.descriptor(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void create_private_folders(const fs::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT || !path.has_relative_path()) return;
  create_private_folders(path.parent_path());
  mkdir(path.c_str(), S_IRWXU);
}

/// All later access goes through the descriptor, so the folder cannot be swapped once checked.
File open_folder(CacheFolder::IfMissing if_missing) {
  const fs::path parent = CacheFolder::parent();
  if (parent.empty()) return File();
  const fs::path path = parent / fmt::format("kernels-{}", geteuid());
  if (if_missing == CacheFolder::IfMissing::create) create_private_folders(path);
  File folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  return is_private(folder, status) ? std::move(folder) : File();
}

/// Writing past this limit would end the process with a signal.
bool exceeds_file_size_limit(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur;
}

std::string file_name(const std::string& name) { return name + std::string(suffix); }

}  // namespace

fs::path CacheFolder::parent() {
  if (const char* chosen = std::getenv("CROSSWARP_CACHE_DIR"); chosen && *chosen) {
    std::error_code error;
    return fs::absolute(chosen, error);
  }
  const fs::path folder = platform::user_cache_folder();
  return folder.empty() ? folder : folder / "crosswarp";
}

CacheFolder::CacheFolder(IfMissing if_missing) : folder_(open_folder(if_missing)) {}

std::optional<std::string> CacheFolder::read(const std::string& name) const {
  if (!folder_) return std::nullopt;
  const File file(openat(folder_.descriptor(), file_name(name).c_str(),
                         O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!is_private(file, status) || !S_ISREG(status.st_mode)) return std::nullopt;
  if (std::time(nullptr) - status.st_mtime > last_use_resolution) {
    futimens(file.descriptor(), nullptr);
  }
  return file.read_all(max_entry_bytes);
}

void CacheFolder::write(const std::string& name, std::string_view bytes) const {
  if (!folder_ || exceeds_file_size_limit(bytes.size())) return;
  static std::atomic<std::uint64_t> writes = 0;
  // The time tells apart processes that have one id, in different containers.
  const std::string temporary =
      file_name(fmt::format("{}-{}-{}-{:x}", name, getpid(), writes++,
                            std::chrono::system_clock::now().time_since_epoch().count()));
  const int folder = folder_.descriptor();
  const File file(openat(folder, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         S_IRUSR | S_IWUSR));
  if (!file) return;
  if (!file.write_all(bytes) ||
      renameat(folder, temporary.c_str(), folder, file_name(name).c_str()) != 0) {
    unlinkat(folder, temporary.c_str(), 0);
  }
}

std::vector<CacheFolder::Entry> CacheFolder::list() const {
  std::vector<Entry> entries;
  if (!folder_) return entries;
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      fdopendir(openat(folder_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  while (const dirent* found = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = found->d_name;
    struct stat status{};
    if (name.ends_with(suffix) &&
        fstatat(folder_.descriptor(), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !S_ISDIR(status.st_mode)) {
      entries.push_back({std::string(name.substr(0, name.size() - suffix.size())),
                         static_cast<std::uint64_t>(status.st_size), status.st_mtime});
    }
  }
  return entries;
}

bool CacheFolder::remove(const std::string& name) const {
  return unlinkat(folder_.descriptor(), file_name(name).c_str(), 0) == 0 || errno == ENOENT;
}

}  // namespace crosswarp
