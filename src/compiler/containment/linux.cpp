#include <sys/mman.h>
#include <ucontext.h>

#include <ctime>

#include "compiler/containment/os.hpp"

// The linker's marks around this library's own code.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _etext[];  // NOLINT

namespace crosswarp::os {

const int stack_mapping_flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;

std::chrono::nanoseconds processor_time_of(pthread_t thread) {
  clockid_t clock{};
  timespec used{};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

bool was_in_our_code(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  const auto* address = reinterpret_cast<const char*>(registers.gregs[REG_RIP]);
#else
  const auto* address = reinterpret_cast<const char*>(registers.pc);
#endif
  return address >= __ehdr_start && address < _etext;
}

}  // namespace crosswarp::os
