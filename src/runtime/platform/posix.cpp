// The part of system.hpp that Linux and macOS share.
#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "runtime/platform/os.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::platform {
namespace {

struct Call {
  Callback run;
  void* context;
};

void* worker_main(void* argument) {
  const std::unique_ptr<Call> call(static_cast<Call*>(argument));
  os::set_up_worker();
  call->run(call->context);
  return nullptr;
}

std::filesystem::path find_own_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&find_own_folder), &library) == 0) return {};
  std::error_code error;
  return std::filesystem::canonical(library.dli_fname, error).parent_path();
}

// Found at load time: the loader's path may be relative to a folder that the program then leaves.
// It is never destroyed, so that other static objects' destructors may still compile.
const std::filesystem::path& own_folder = *new std::filesystem::path(find_own_folder());

}  // namespace

void unmap_pages(std::span<std::byte> pages) { munmap(pages.data(), pages.size()); }

// No page is ever writable and executable at once, so Apple silicon needs no MAP_JIT.
bool make_executable(std::span<std::byte> pages) {
  auto* start = reinterpret_cast<char*>(pages.data());
  __builtin___clear_cache(start, start + pages.size());
  return mprotect(start, pages.size(), PROT_READ | PROT_EXEC) == 0;
}

std::filesystem::path user_cache_folder() {
  if (const char* xdg = std::getenv("XDG_CACHE_HOME"); xdg && *xdg == '/') return xdg;
  if (const char* home = std::getenv("HOME"); home && *home == '/') {
    return os::cache_folder_in(home);
  }
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> text{};
  getpwuid_r(geteuid(), &entry, text.data(), text.size(), &found);
  return found ? os::cache_folder_in(found->pw_dir) : std::filesystem::path();
}

std::filesystem::path sibling_library(const char* name) {
  return own_folder / fmt::format("lib{}{}", name, os::library_suffix);
}

bool start_worker_thread(Callback run, void* context, std::size_t stack_bytes) {
  auto call = std::make_unique<Call>(Call{run, context});
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF}) {
    sigdelset(&blocked, own);
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  pthread_attr_setstacksize(&attributes, (stack_bytes + page - 1) / page * page);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  Call* handed_over = call.release();
  const bool started = pthread_create(&thread, &attributes, worker_main, handed_over) == 0;
  if (!started) call.reset(handed_over);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

std::size_t free_stack_bytes() {
  thread_local const std::span<std::byte> stack = os::own_stack();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::size_t below = here - reinterpret_cast<std::uintptr_t>(stack.data());
  return below < stack.size() ? below : 0;
}

void call_on_stack(std::span<std::byte> stack, Callback run, void* context) {
  thread_local Call pending;  // makecontext passes only ints.
  pending = {run, context};
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack.data();
  callee.uc_stack.ss_size = stack.size();
  callee.uc_link = &caller;
  makecontext(&callee, [] { pending.run(pending.context); }, 0);
  swapcontext(&caller, &callee);
}

}  // namespace crosswarp::platform
