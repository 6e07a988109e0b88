#include "runtime/compiler_library.hpp"

#include <dlfcn.h>

#include "core/build_id.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/fork_safe_lock.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp {
namespace {

const Compiler& load_compiler(std::string_view need) {
  const std::filesystem::path path = platform::sibling_library("crosswarp-compiler");
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library ? dlsym(library, "crosswarp_compiler") : nullptr;
  if (entry == nullptr) {
    fail<CompileError>(
        "{}, and the compiler could not be loaded: {}\n"
        "  hint: install {} beside Crosswarp's runtime library",
        need.empty() ? "the kernel is not in the cache" : need, dlerror(),
        path.filename().string());
  }
  // Another build's compiler would fill this build's cache with its own code.
  const auto id =
      reinterpret_cast<decltype(&crosswarp_build_id)>(dlsym(library, "crosswarp_build_id"));
  if (id == nullptr || std::string_view(id()) != crosswarp_build_id()) {
    fail<CompileError>(
        "{} is from another build of Crosswarp than the runtime library\n"
        "  hint: if Crosswarp was just updated, restart this program; else install it again",
        path.string());
  }
  return *reinterpret_cast<decltype(&crosswarp_compiler)>(entry)();
}

}  // namespace

const Compiler& compiler(std::string_view need) {
  static const Compiler& loaded = load_compiler(need);
  return loaded;
}

bool has_compiler() {
  static std::mutex mutex;
  const platform::ForkSafeLock no_fork(mutex);
  static const bool loads = [] {
    try {
      compiler();
      return true;
    } catch (const CompileError&) {
      return false;
    }
  }();
  return loads;
}

}  // namespace crosswarp
