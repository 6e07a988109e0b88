#include "runtime/cpu/worker_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "runtime/environment.hpp"
#include "runtime/platform/processor.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

constexpr std::uint32_t max_workers = 4096;
constexpr std::size_t stack_bytes = 8 << 20;
constexpr std::uint64_t one_helper = 1ULL << 32;
constexpr std::uint64_t seats = one_helper - 1;

std::atomic<WorkerPool*> current_pool = nullptr;

// A child has none of its parent's threads, and the old pool may be in any state.
[[maybe_unused]] const int registered =
    pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });

/// Spins for about twice as long as waking a sleeping thread takes. False if that was not enough.
template <class Condition>
bool spin_until(const Condition& condition) {
  using Clock = std::chrono::steady_clock;
  if (condition()) return true;
  const Clock::time_point deadline = Clock::now() + std::chrono::microseconds(150);
  do {
    for (int turn = 0; turn < 128; ++turn) {
      platform::pause();
      if (condition()) return true;
    }
    std::this_thread::yield();  // The thread that we wait for may need this core.
  } while (Clock::now() < deadline);
  return false;
}

}  // namespace

WorkerPool& WorkerPool::instance() {
  WorkerPool* pool = current_pool.load(std::memory_order_acquire);
  if (pool != nullptr) [[likely]] {
    return *pool;
  }
  const auto chosen = environment_number("CROSSWARP_THREADS", 1, max_workers);
  std::unique_ptr<WorkerPool> made(new WorkerPool(chosen ? *chosen : platform::usable_cores()));
  return current_pool.compare_exchange_strong(pool, made.get()) ? *made.release() : *pool;
}

bool WorkerPool::try_start(Task& task, std::uint32_t helpers) {
  if (busy_.load(std::memory_order_relaxed) || busy_.exchange(true, std::memory_order_acquire)) {
    return false;
  }
  task_ = &task;
  state_ = helpers;

  const std::uint32_t sleepers = sleepers_;
  const std::uint32_t awake = threads_ - sleepers;
  if (sleepers != 0 && helpers > awake) {
    mutex_.lock();  // A helper that has counted itself as asleep is now waiting.
    mutex_.unlock();
    if (helpers >= threads_) {
      invited_.notify_all();
    } else {
      for (std::uint32_t woken = awake; woken < helpers; ++woken) invited_.notify_one();
    }
  }

  // If the system refuses a thread, those that exist do the work.
  const auto serve = [](void* pool) { static_cast<WorkerPool*>(pool)->serve(); };
  while (threads_ < helpers && platform::start_worker_thread(serve, this, stack_bytes)) ++threads_;
  return true;
}

void WorkerPool::finish() {
  state_ &= ~seats;
  const auto all_left = [this] { return state_ == 0; };
  if (!spin_until(all_left)) {
    std::unique_lock lock(mutex_);
    caller_sleeps_ = true;
    while (!finished_.wait_for(lock, std::chrono::milliseconds(10), all_left)) {
      lock.unlock();
      task_->while_waiting();
      lock.lock();
    }
    caller_sleeps_ = false;
  }
  busy_.store(false, std::memory_order_release);
}

void WorkerPool::wait_for_seat() {
  const auto has_seat = [this] { return (state_ & seats) != 0; };
  // A helper that wakes too late spins again, as another launch is likely to follow.
  while (!spin_until(has_seat)) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    if (!has_seat()) invited_.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions)
    --sleepers_;
  }
}

void WorkerPool::serve() {
  const platform::DefaultFloatMode float_mode;
  for (;;) {
    wait_for_seat();
    std::uint64_t state = state_;
    if ((state & seats) == 0 || !state_.compare_exchange_weak(state, state - 1 + one_helper)) {
      continue;
    }
    task_->help();
    if (state_.fetch_sub(one_helper) == one_helper && caller_sleeps_) {
      const std::lock_guard lock(mutex_);
      finished_.notify_one();
    }
  }
}

}  // namespace crosswarp::cpu
