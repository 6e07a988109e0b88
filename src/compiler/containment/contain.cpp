#include "compiler/containment/contain.hpp"

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>

#include <array>
#include <cfenv>
#include <cstdio>
#include <optional>
#include <system_error>

#include "compiler/containment/signals.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp {
namespace {

constexpr const char* out_of_memory = "the compiler ran out of memory; make the kernel smaller";

// Fixed in size, because it is also written when no memory is left.
using Reason = std::array<char, 1024>;
thread_local Reason* reason_for_abandoning = nullptr;

void describe_bug(Reason& reason, const char* what) {
  std::snprintf(reason.data(), reason.size(),
                "internal compiler error: %.800s\n  this is a bug in Crosswarp; please report it "
                "with the kernel",
                what);
}

void describe_lack_of_memory(Reason& reason) {
  std::snprintf(reason.data(), reason.size(), "%s", out_of_memory);
}

// Our LLVM is private to this library, so these handlers are no concern of the host's.
[[maybe_unused]] const bool handlers_installed = [] {
  llvm::install_fatal_error_handler([](void*, const char* what, bool) {
    if (reason_for_abandoning) describe_bug(*reason_for_abandoning, what);
    abandon_guarded_work();
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) {
    if (reason_for_abandoning) describe_lack_of_memory(*reason_for_abandoning);
    abandon_guarded_work();
  });
  return true;
}();

}  // namespace

void contain(const std::string& location, const std::function<void()>& work,
             std::chrono::milliseconds processor_time) {
  const auto error = [&](std::string_view message) {
    return CompileError(fmt::format("{}: error: {}", location, message));
  };
  Reason reason{};
  std::optional<CompileError> thrown;
  const auto catch_everything = [&] {
    reason_for_abandoning = &reason;
    std::fesetenv(FE_DFL_ENV);  // Constants must fold alike whatever rounding the host has set.
    try {
      work();
    } catch (const CompileError& compile_error) {
      thrown = compile_error;
    } catch (const std::bad_alloc&) {
      describe_lack_of_memory(reason);
    } catch (const std::exception& other) {
      describe_bug(reason, other.what());
    }
  };

  Ending ending{};
  try {
    ending = run_guarded(catch_everything, processor_time);
  } catch (const std::system_error& failure) {
    throw error(fmt::format("the compiler's thread could not start: {}", failure.what()));
  }
  if (ending == Ending::overflowed_stack) {
    throw error("the source nests too deeply to compile; split its longest expression");
  }
  if (ending == Ending::timed_out) {
    throw error(fmt::format("compiling took more than the limit of {:g} s; make the kernel smaller",
                            std::chrono::duration<double>(processor_time).count()));
  }
  if (ending == Ending::crashed) describe_bug(reason, "the compiler crashed");
  if (reason.front() != '\0') throw error(reason.data());
  if (thrown) throw CompileError(*thrown);
}

}  // namespace crosswarp
