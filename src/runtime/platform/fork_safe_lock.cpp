#include "runtime/platform/fork_safe_lock.hpp"

#include <pthread.h>

#include <atomic>
#include <memory>

namespace crosswarp::platform {
namespace {

// glibc's shared mutex lets a reader in while a writer waits, which nesting relies on.
std::shared_mutex gate;
std::atomic<pthread_t> last_thread{};  // It holds the gate until the process ends.

bool is_last_thread() {
  const pthread_t last = last_thread.load(std::memory_order_relaxed);
  return last != pthread_t{} && pthread_equal(last, pthread_self());
}

void close_gate() {
  if (!is_last_thread()) gate.lock();
}

void open_gate() {
  if (!is_last_thread()) gate.unlock();
}

// A child cannot unlock what its parent's thread locked, so it starts with a new gate.
[[maybe_unused]] const int registered =
    pthread_atfork(close_gate, open_gate, [] { std::construct_at(&gate); });

}  // namespace

ForkSafeLock::ForkSafeLock(std::mutex& mutex)
    : gate_(is_last_thread() ? std::shared_lock<std::shared_mutex>() : std::shared_lock(gate)),
      lock_(mutex) {}

void shut_out_other_threads() {
  close_gate();
  last_thread = pthread_self();
}

}  // namespace crosswarp::platform
