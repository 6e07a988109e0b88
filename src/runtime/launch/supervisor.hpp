#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "crosswarp/export.hpp"

namespace crosswarp {

/// Stops a launch at its time limit, or when its `poll` throws. Its clock starts at the first tick,
/// so a short launch never reads it.
class Supervisor {
 public:
  Supervisor(const std::function<void()>& poll, double time_limit)
      : poll_(poll), time_limit_(time_limit) {}

  /// From any thread of the launch, every few milliseconds. `location` is the loop that the thread
  /// is in, if any. Both outlive this object. False once the launch must stop.
  bool tick(const std::string& kernel, const std::string* location = nullptr) noexcept;

  bool has_stopped() const { return has_stopped_.load(std::memory_order_relaxed); }

  /// Once the launch's threads have ended. Passes on what `poll` threw, or throws a KernelFault.
  void throw_if_stopped() {
    if (has_stopped()) [[unlikely]]
      throw_reason();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void poll_if_due(Clock::time_point now) noexcept;
  [[noreturn]] void throw_reason();

  const std::function<void()>& poll_;
  const double time_limit_;
  const std::thread::id launching_thread_ = std::this_thread::get_id();
  std::atomic<Clock::time_point> start_{};
  Clock::time_point last_poll_{};
  std::atomic<bool> has_stopped_ = false;
  std::exception_ptr exception_;
  std::mutex mutex_;
  const std::string* kernel_ = nullptr;
  const std::string* location_ = nullptr;
};

/// Says where the kernel was when this thread's `poll` last stopped a launch in a loop, and forgets
/// it. Exported for the Python extension and the command.
CROSSWARP_API std::string take_interrupted_place();

}  // namespace crosswarp
