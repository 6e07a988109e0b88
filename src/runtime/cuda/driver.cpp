#include "runtime/cuda/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

namespace crosswarp::cuda {
namespace {

constexpr const char* library_name = "libcuda.so.1";
constexpr int oldest_version = 11'080;  // The first to know sm_90.

Driver functions;
bool forked = false;

/// Returns the first symbol that is missing, if any.
const char* find_functions(void* library) {
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function && !missing) missing = symbol;
  };
#define CROSSWARP_FIND(ours, theirs, suffix, ...) find(functions.ours, #theirs suffix);
  CROSSWARP_DRIVER_FUNCTIONS(CROSSWARP_FIND)
#undef CROSSWARP_FIND
  return missing;
}

std::string explain_init(Result result) {
  switch (result) {
    case error_no_card:
      return "NVIDIA's driver finds no card\n"
             "  hint: check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case error_stub_library:
      return fmt::format(
          "the {} that was found is the toolkit's stub, not a driver\n"
          "  hint: take the stubs folder out of LD_LIBRARY_PATH",
          library_name);
    case error_not_initialised:
      return fmt::format("NVIDIA's driver did not start, perhaps because {}", fork_advice);
    case error_driver_mismatch:
      return "NVIDIA's driver library and kernel module differ in version\n"
             "  hint: if the driver was just updated, restart the machine";
    default:
      return fmt::format("NVIDIA's driver did not start: {}\n  hint: check nvidia-smi",
                         describe(result));
  }
}

}  // namespace

const char* const fork_advice =
    "this process was forked from one that had used NVIDIA's driver, which does not allow that\n"
    "  hint: start processes by spawning, or fork before the first use or listing of devices";

std::string start_driver() {
  void* library = dlopen(library_name, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    return fmt::format(
        "NVIDIA's driver could not be loaded: {}\n"
        "  hint: install the driver; a container must be given the GPU too",
        dlerror());
  }
  const char* missing = find_functions(library);
  int version = 0;
  if (functions.get_version && functions.get_version(&version) == success &&
      version < oldest_version) {
    return fmt::format(
        "NVIDIA's driver is too old: it supports CUDA {}.{}, and 11.8 is needed\n"
        "  hint: install driver 520 or later",
        version / 1000, version % 1000 / 10);
  }
  if (missing)
    return fmt::format("{} lacks {}\n  hint: reinstall NVIDIA's driver", library_name, missing);
  if (const Result result = functions.init(0); result != success) return explain_init(result);
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return "";
}

const Driver& driver() { return functions; }

bool is_forked() { return forked; }

std::string describe(Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (functions.get_error_name(result, &name) != success ||
      functions.get_error_text(result, &text) != success) {
    return fmt::format("error {}", result);
  }
  return fmt::format("{} ({})", text, name);
}

bool is_fault(Result result) {
  return result == error_illegal_address || result == error_timeout || result == error_assert ||
         result == error_memory_corrupt || (result >= error_stack && result <= error_launch_failed);
}

}  // namespace crosswarp::cuda
