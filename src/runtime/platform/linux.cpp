#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "runtime/platform/cgroup.hpp"
#include "runtime/platform/os.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::platform {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;

struct Affinity {
  std::array<cpu_set_t, 8> sets{};  // One set holds only 1,024 cores.
  bool known = sched_getaffinity(getpid(), sizeof sets, sets.data()) == 0;
};

}  // namespace

const char* const os::library_suffix = ".so";

std::filesystem::path os::cache_folder_in(const std::filesystem::path& home) {
  return home / ".cache";
}

void os::set_up_worker() {
  pthread_setname_np(pthread_self(), "crosswarp");
  // The thread that started this one may be pinned to a single core.
  const Affinity affinity;
  if (affinity.known) sched_setaffinity(0, sizeof affinity.sets, affinity.sets.data());
}

std::span<std::byte> os::own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(lowest), bytes};
}

bool os::has(const ArmFeature& feature) {
  const std::uint64_t bits = getauxval(feature.linux_bit < 64 ? AT_HWCAP : AT_HWCAP2);
  return (bits >> feature.linux_bit % 64 & 1) != 0;
}

// The main ID register names the maker and the core's design.
std::string os::arm_model() {
  std::string id;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> id;
  return id.empty() ? "" : fmt::format("AArch64 (MIDR {})", id);
}

std::string os::arm_capabilities() {
  return fmt::format("{:x} {:x}", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

std::span<std::byte> map_pages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  bytes = (bytes + page - 1) / page * page;
  const std::size_t extra = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  void* mapped =
      mmap(nullptr, bytes + extra, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  auto* start = static_cast<std::byte*>(mapped);
  if (extra == 0) return {start, bytes};

  const std::size_t head = -reinterpret_cast<std::uintptr_t>(start) % huge_page_bytes;
  if (head != 0) munmap(start, head);
  munmap(start + head + bytes, extra - head);
  madvise(start + head, bytes, MADV_HUGEPAGE);
  return {start + head, bytes};
}

std::uint32_t usable_cores() {
  const Affinity affinity;
  const std::uint64_t cores = affinity.known
                                  ? CPU_COUNT_S(sizeof affinity.sets, affinity.sets.data())
                                  : sysconf(_SC_NPROCESSORS_ONLN);
  return std::max<std::uint64_t>(1, std::min(cores, cgroup_cores("/")));
}

std::uint64_t usable_memory_bytes() {
  const std::uint64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, cgroup_memory_bytes("/"));
}

std::uint64_t streaming_threshold_bytes() {
#if defined(__x86_64__) && defined(_SC_LEVEL3_CACHE_SIZE)
  if (const auto bytes = sysconf(_SC_LEVEL3_CACHE_SIZE); bytes > 0) return bytes;
#endif
  return no_limit;  // Arm's cores notice streams themselves.
}

std::string installed_library(const char* name, int version) {
  return fmt::format("lib{}.so.{}", name, version);
}

File create_unnamed_file(const std::filesystem::path& folder, mode_t mode) {
  File file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  const bool can_be_named =
      file && access(path_of_descriptor(file.descriptor()).c_str(), F_OK) == 0;
  return can_be_named ? std::move(file) : File();
}

bool name_file(int descriptor, const std::filesystem::path& name) {
  return linkat(AT_FDCWD, path_of_descriptor(descriptor).c_str(), AT_FDCWD, name.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

int create_lasting_file() { return memfd_create("crosswarp", MFD_CLOEXEC); }

std::filesystem::path path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace crosswarp::platform
