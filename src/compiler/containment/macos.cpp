#include <dlfcn.h>
#include <mach-o/getsect.h>
#include <mach/mach.h>
#include <sys/mman.h>
#include <sys/ucontext.h>

#include <cstdint>
#include <span>

#include "compiler/containment/os.hpp"

namespace crosswarp::os {
namespace {

std::span<const std::uint8_t> find_own_code() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&find_own_code), &library) == 0) return {};
  unsigned long bytes = 0;
  const std::uint8_t* start =
      getsegmentdata(static_cast<const mach_header_64*>(library.dli_fbase), "__TEXT", &bytes);
  return {start, bytes};
}

// Found at load time, as a signal handler may not ask the loader.
const std::span<const std::uint8_t> own_code = find_own_code();

}  // namespace

const int stack_mapping_flags = MAP_PRIVATE | MAP_ANON;

std::chrono::nanoseconds processor_time_of(pthread_t thread) {
  thread_basic_info_data_t info{};
  mach_msg_type_number_t words = THREAD_BASIC_INFO_COUNT;
  thread_info(pthread_mach_thread_np(thread), THREAD_BASIC_INFO,
              reinterpret_cast<thread_info_t>(&info), &words);
  return std::chrono::seconds(info.user_time.seconds + info.system_time.seconds) +
         std::chrono::microseconds(info.user_time.microseconds + info.system_time.microseconds);
}

bool was_in_our_code(const void* context) {
  const auto& registers = static_cast<const ucontext_t*>(context)->uc_mcontext->__ss;
#if defined(__x86_64__)
  const std::uintptr_t address = registers.__rip;
#else
  const std::uintptr_t address = __darwin_arm_thread_state64_get_pc(registers);
#endif
  return address - reinterpret_cast<std::uintptr_t>(own_code.data()) < own_code.size();
}

}  // namespace crosswarp::os
