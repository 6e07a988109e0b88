#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace crosswarp::cpu {

/// Threads that help one caller at a time. They start when first needed, spin briefly after a task,
/// then sleep. They are never joined, so exit does not wait; a forked child gets a new pool.
class WorkerPool {
 public:
  class Task {
   public:
    /// Returns when nothing is left to take. Any number of helpers may call it, none included.
    virtual void help() noexcept = 0;
    virtual void while_waiting() noexcept {}

   protected:
    ~Task() = default;
  };

  /// Throws LaunchError if CROSSWARP_THREADS is malformed.
  static WorkerPool& instance();

  /// The most threads that work on a task, its caller included.
  std::uint32_t size() const { return size_; }

  /// While it lives, its thread counts as busy with a launch of its own.
  class Caller {
   public:
    explicit Caller(WorkerPool& pool) : callers_(pool.callers_) { ++callers_; }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { --callers_; }

   private:
    std::atomic<std::uint32_t>& callers_;
  };

  /// The helpers that have a core to run on, beside the callers.
  std::uint32_t spare_threads() const { return size_ - std::min(callers_.load(), size_); }

  /// Invites up to `helpers` threads. False if the pool has another task; else `finish` must
  /// follow.
  bool try_start(Task& task, std::uint32_t helpers);

  /// Withdraws the invitation, and waits only for the threads that took it up. Meanwhile it calls
  /// the task's `while_waiting` every few milliseconds.
  void finish();

 private:
  explicit WorkerPool(std::uint32_t size) : size_(size) {}

  [[noreturn]] void serve();
  void wait_for_seat();

  const std::uint32_t size_;
  alignas(64) std::atomic<bool> busy_ = false;
  std::atomic<std::uint32_t> callers_ = 0;
  std::uint32_t threads_ = 0;  // Guarded by busy_.

  // The free seats in the low half, and the helpers at work in the high half.
  alignas(64) std::atomic<std::uint64_t> state_ = 0;
  Task* task_ = nullptr;
  std::atomic<std::uint32_t> sleepers_ = 0;
  std::atomic<bool> caller_sleeps_ = false;

  std::mutex mutex_;
  std::condition_variable invited_;
  std::condition_variable finished_;
};

}  // namespace crosswarp::cpu
