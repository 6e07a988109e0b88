#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "runtime/platform/os.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::platform {
namespace {

/// 0 if there is no such setting. It may have 32 bits, which fill the low half.
std::uint64_t system_number(const std::string& name) {
  std::uint64_t value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name.c_str(), &value, &size, nullptr, 0) == 0 ? value : 0;
}

std::string system_text(const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  return sysctlbyname(name, text.data(), &size, nullptr, 0) == 0 ? text.data() : "";
}

}  // namespace

const char* const os::library_suffix = ".dylib";

std::filesystem::path os::cache_folder_in(const std::filesystem::path& home) {
  return home / "Library" / "Caches";
}

void os::set_up_worker() { pthread_setname_np("crosswarp"); }

std::span<std::byte> os::own_stack() {
  const std::size_t bytes = pthread_get_stacksize_np(pthread_self());
  return {static_cast<std::byte*>(pthread_get_stackaddr_np(pthread_self())) - bytes, bytes};
}

bool os::has(const ArmFeature& feature) {
  return system_number(fmt::format("hw.optional.arm.{}", feature.apple_name)) != 0;
}

std::string os::arm_model() { return system_text("machdep.cpu.brand_string"); }

// LLVM goes by the family too.
std::string os::arm_capabilities() { return fmt::format("{:x}", system_number("hw.cpufamily")); }

std::span<std::byte> map_pages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  bytes = (bytes + page - 1) / page * page;
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (mapped == MAP_FAILED) return {};
  return {static_cast<std::byte*>(mapped), bytes};
}

std::uint32_t usable_cores() { return std::max<std::uint64_t>(1, system_number("hw.activecpu")); }

std::uint64_t streaming_threshold_bytes() { return UINT64_MAX; }

std::uint64_t usable_memory_bytes() { return system_number("hw.memsize"); }

// The loader does not look in Homebrew's folders.
std::string installed_library(const char* name, int version) {
  std::string file = fmt::format("lib{}.{}.dylib", name, version);
  for (const std::string folder : {"/opt/homebrew/lib/", "/usr/local/lib/"}) {
    if (access((folder + file).c_str(), R_OK) == 0) return folder + file;
  }
  return file;
}

File create_unnamed_file(const std::filesystem::path&, mode_t) {
  errno = ENOTSUP;
  return File();
}

bool name_file(int, const std::filesystem::path&) {
  errno = ENOENT;  // Every file had a name, which someone has since removed.
  return false;
}

int create_lasting_file() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) return -1;
  const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
  std::fclose(file);
  return descriptor;
}

std::filesystem::path path_of_descriptor(int descriptor) {
  return fmt::format("/dev/fd/{}", descriptor);
}

}  // namespace crosswarp::platform
