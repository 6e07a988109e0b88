// Stands in, through the linker's --wrap, for the two functions that would keep a build made on
// Debian 12 from loading on RHEL 9, Amazon Linux 2023 or Ubuntu 22.04.
#include <pthread.h>

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <random>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): --wrap sets the names.
extern "C" {

// New in glibc 2.36. LLVM calls it.
std::uint32_t __wrap_arc4random() { return std::random_device()(); }

// std::condition_variable::wait has a new symbol version in the libstdc++ of GCC 12.
void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(
    std::condition_variable* condition, std::unique_lock<std::mutex>& lock) {
  pthread_cond_wait(condition->native_handle(), lock.mutex()->native_handle());
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
