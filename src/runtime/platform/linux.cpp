#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "runtime/platform/cgroup.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::platform {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;

struct Affinity {
  std::array<cpu_set_t, 8> sets{};  // One set holds only 1,024 cores.
  bool known = sched_getaffinity(getpid(), sizeof sets, sets.data()) == 0;
};

struct Call {
  Callback run;
  void* context;
};

void* worker_main(void* argument) {
  const std::unique_ptr<Call> call(static_cast<Call*>(argument));
  pthread_setname_np(pthread_self(), "crosswarp");
  // The thread that started this one may be pinned to a single core.
  const Affinity affinity;
  if (affinity.known) sched_setaffinity(0, sizeof affinity.sets, affinity.sets.data());
  call->run(call->context);
  return nullptr;
}

std::span<std::byte> own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(lowest), bytes};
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

void unmap_pages(std::span<std::byte> pages) { munmap(pages.data(), pages.size()); }

bool make_executable(std::span<std::byte> pages) {
  auto* start = reinterpret_cast<char*>(pages.data());
  __builtin___clear_cache(start, start + pages.size());
  return mprotect(start, pages.size(), PROT_READ | PROT_EXEC) == 0;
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

std::filesystem::path user_cache_folder() {
  if (const char* xdg = std::getenv("XDG_CACHE_HOME"); xdg && *xdg == '/') return xdg;
  if (const char* home = std::getenv("HOME"); home && *home == '/') {
    return std::filesystem::path(home) / ".cache";
  }
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> text{};
  getpwuid_r(geteuid(), &entry, text.data(), text.size(), &found);
  return found ? std::filesystem::path(found->pw_dir) / ".cache" : std::filesystem::path();
}

std::filesystem::path sibling_library(const char* name) {
  return own_folder / fmt::format("lib{}.so", name);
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
  pthread_attr_setstacksize(&attributes, stack_bytes);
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
  thread_local const std::span<std::byte> stack = own_stack();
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
