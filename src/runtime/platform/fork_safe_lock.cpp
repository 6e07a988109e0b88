#include "runtime/platform/fork_safe_lock.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace crosswarp::platform {
namespace {

// The passes that are out, or `closed`. One is given even while a thread waits to close the gate,
// which nesting relies on, and which libc++'s shared_mutex does not do.
std::atomic<int> gate = 0;
constexpr int closed = -1;
std::atomic<pthread_t> last_thread{};  // It holds the gate until the process ends.

bool is_last_thread() {
  const pthread_t last = last_thread.load(std::memory_order_relaxed);
  return last != pthread_t{} && pthread_equal(last, pthread_self());
}

void wait_a_moment() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

void close_gate() {
  if (is_last_thread()) return;
  for (int passes = 0; !gate.compare_exchange_strong(passes, closed); passes = 0) wait_a_moment();
}

void open_gate() {
  if (!is_last_thread()) gate = 0;
}

[[maybe_unused]] const int registered = pthread_atfork(close_gate, open_gate, [] { gate = 0; });

}  // namespace

ForkSafeLock::Pass::Pass() : is_counted(!is_last_thread()) {
  if (!is_counted) return;
  for (int passes = gate; passes == closed || !gate.compare_exchange_weak(passes, passes + 1);) {
    if (passes != closed) continue;
    wait_a_moment();
    passes = gate;
  }
}

ForkSafeLock::Pass::~Pass() {
  if (is_counted) --gate;
}

ForkSafeLock::ForkSafeLock(std::mutex& mutex) : lock_(mutex) {}

void shut_out_other_threads() {
  close_gate();
  last_thread = pthread_self();
}

}  // namespace crosswarp::platform
