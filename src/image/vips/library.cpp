#include "image/vips/library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <utility>

#include "image/files/file_range.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/fork_safe_lock.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::image::vips {
namespace {

constexpr const char* log_domain = "VIPS";
constexpr const char* remedy =
    "  hint: pip install 'crosswarp[image]', or install libvips 8.14 or later (Debian: libvips42, "
    "conda-forge: libvips, Homebrew: vips), or set CROSSWARP_LIBVIPS to its file";

struct Library {
  std::mutex mutex;
  std::string preferred = platform::installed_library("vips", 42);
  Api api{};
  pid_t loaded_by = 0;
  int sessions = 0;
  unsigned log_handler = 0;
  int cached_operations = 0;
};

// Never destroyed: a codec that could not be interrupted may outlive `main`.
Library& library() {
  static Library& instance = *new Library;
  return instance;
}

thread_local std::vector<std::string> warnings;

void keep_warning(const char*, int, const char* message, void*) {
  // libtiff may give one for each strip, and libvips's own cache only repeats that something
  // failed.
  if (warnings.size() < 64 && !std::string_view(message).starts_with("error in tile")) {
    warnings.emplace_back(message);
  }
}

Api load(const std::string& file) {
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) {
    fail<Error>("image files need libvips, which could not be loaded: {}\n{}", dlerror(), remedy);
  }
  const auto find = [&](const char* name) {
    void* address = dlsym(handle, name);
    if (address == nullptr) fail<Error>("'{}' has no function {}\n{}", file, name, remedy);
    return address;
  };
  Api loaded{};
#define CROSSWARP_FIND(name, ...) \
  loaded.name = reinterpret_cast<Api::Pointer<__VA_ARGS__>>(find(#name));
  CROSSWARP_VIPS_FUNCTIONS(CROSSWARP_FIND)
#undef CROSSWARP_FIND
  const std::pair version(loaded.vips_version(0), loaded.vips_version(1));
  if (version < std::pair(8, 14)) {
    fail<Error>("'{}' is libvips {}.{}\n{}", file, version.first, version.second, remedy);
  }
  // It warns of plug-ins that fail to load, all of which are for other formats.
  const unsigned handler =
      loaded.g_log_set_handler(log_domain, log_warnings, keep_warning, nullptr);
  const int status = loaded.vips_init("crosswarp");
  loaded.g_log_remove_handler(log_domain, handler);
  if (status != 0) fail<Error>("'{}' did not start\n{}", file, remedy);
  return loaded;
}

std::string library_of(void* function) {
  Dl_info info{};
  return dladdr(function, &info) != 0 ? info.dli_fname : "";
}

// After a fork, libvips would hand work to threads that are gone, and wait for ever. A build that
// holds its own GLib can be loaded afresh, from a copy.
Api load_again(const Api& inherited) {
  const std::string file = library_of(reinterpret_cast<void*>(inherited.vips_init));
  if (!is_self_contained()) {
    fail<Error>(
        "this process was forked after it had used '{}', which does not survive that\n"
        "  hint: start workers with 'spawn' or 'forkserver', or pip install 'crosswarp[image]', "
        "whose libvips does",
        file);
  }
  return load(lasting_copy_in_memory(file).string());
}

}  // namespace

void prefer_library(const std::filesystem::path& file) {
  const platform::ForkSafeLock lock(library().mutex);
  library().preferred = file.string();
}

Session::Session() {
  Library& state = library();
  const platform::ForkSafeLock lock(state.mutex);
  if (state.loaded_by != getpid()) {
    const char* chosen = std::getenv("CROSSWARP_LIBVIPS");
    state.api = state.loaded_by != 0 ? load_again(state.api)
                                     : load(chosen && *chosen ? chosen : state.preferred);
    state.loaded_by = getpid();
    state.sessions = 0;
  }
  if (state.sessions++ > 0) return;
  state.log_handler = api().g_log_set_handler(log_domain, log_warnings, keep_warning, nullptr);
  state.cached_operations = api().vips_cache_get_max();
  api().vips_cache_set_max(0);
  take_error();
}

Session::~Session() {
  Library& state = library();
  const platform::ForkSafeLock lock(state.mutex);
  if (--state.sessions > 0) return;
  api().g_log_remove_handler(log_domain, state.log_handler);
  api().vips_cache_set_max(state.cached_operations);
}

const Api& api() { return library().api; }

bool is_at_least(int major, int minor) {
  return std::pair(api().vips_version(0), api().vips_version(1)) >= std::pair(major, minor);
}

bool is_self_contained() {
  return library_of(reinterpret_cast<void*>(api().vips_init)) ==
         library_of(reinterpret_cast<void*>(api().g_object_unref));
}

std::vector<std::string> take_warnings() { return std::exchange(warnings, {}); }

std::string take_error() {
  const std::unique_ptr<char, void (*)(void*)> errors(api().vips_error_buffer_copy(), api().g_free);
  std::vector<std::string> causes = take_warnings();
  if (causes.size() > 1) causes.erase(causes.begin(), causes.end() - 1);
  std::istringstream lines(errors.get());
  for (std::string line; causes.size() < 3 && std::getline(lines, line);) {
    // Each starts with the name of a part of libvips.
    if (const std::size_t colon = line.find(": "); colon != std::string::npos) {
      line.erase(0, colon + 2);
    }
    if (!line.empty() && std::ranges::count(causes, line) == 0) causes.push_back(line);
  }
  return causes.empty() ? "libvips gave no reason" : fmt::format("{}", fmt::join(causes, "; "));
}

std::optional<int> integer_field(const Image* image, const char* name) {
  int value = 0;
  if (api().vips_image_get_typeof(image, name) == 0) return std::nullopt;
  return api().vips_image_get_int(image, name, &value) == 0 ? std::optional(value) : std::nullopt;
}

std::optional<std::string_view> blob_field(const Image* image, const char* name) {
  const void* data = nullptr;
  std::size_t size = 0;
  if (api().vips_image_get_typeof(image, name) == 0) return std::nullopt;
  if (api().vips_image_get_blob(image, name, &data, &size) != 0) return std::nullopt;
  return std::string_view(static_cast<const char*>(data), size);
}

}  // namespace crosswarp::image::vips
