#include "runtime/platform/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace crosswarp::platform {
namespace {

namespace fs = std::filesystem;

/// The process's groups under `controller`, and their ancestors, whose limits hold too. A container
/// may see its own group at the top of the tree, under a path that names the host's.
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream membership(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(membership, id, ':') && std::getline(membership, controllers, ':') &&
         std::getline(membership, group)) {
    const bool listed = ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
    if (!listed && !controllers.empty()) continue;
    folders.push_back(root / "sys/fs/cgroup" / (listed ? controller : ""));
    for (const fs::path& part : fs::path(group).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

/// The file's leading numbers, or 0 in place of each that is missing, negative or "max".
std::pair<std::uint64_t, std::uint64_t> numbers_in(const fs::path& file) {
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::ifstream(file) >> first >> second;
  return {std::max<std::int64_t>(first, 0), std::max<std::int64_t>(second, 0)};
}

}  // namespace

std::uint64_t cgroup_cores(const fs::path& root) {
  std::uint64_t cores = no_limit;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    auto [quota, period] = numbers_in(folder / "cpu.max");
    if (quota == 0) {
      quota = numbers_in(folder / "cpu.cfs_quota_us").first;
      if (quota != 0) period = numbers_in(folder / "cpu.cfs_period_us").first;
    }
    if (quota != 0 && period != 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

std::uint64_t cgroup_memory_bytes(const fs::path& root) {
  std::uint64_t bytes = no_limit;
  for (const fs::path& folder : group_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      const std::uint64_t limit = numbers_in(folder / name).first;
      if (limit != 0) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace crosswarp::platform
