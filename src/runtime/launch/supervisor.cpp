#include "runtime/launch/supervisor.hpp"

#include <utility>

#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp {
namespace {

constexpr std::chrono::milliseconds poll_interval(20);
constexpr std::size_t stack_for_poll = 48 << 10;

thread_local std::string interrupted_place;

}  // namespace

bool Supervisor::tick(const std::string& kernel, const std::string* location) noexcept {
  if (!has_stopped() && (poll_ || time_limit_ > 0)) {
    const Clock::time_point now = Clock::now();
    Clock::time_point start = start_.load(std::memory_order_relaxed);
    if (start == Clock::time_point{} && start_.compare_exchange_strong(start, now)) start = now;
    if (time_limit_ > 0 && std::chrono::duration<double>(now - start).count() > time_limit_) {
      has_stopped_ = true;
    } else if (!location || platform::free_stack_bytes() >= stack_for_poll) {
      poll_if_due(now);
    }
  }
  if (!has_stopped()) return true;
  const std::scoped_lock lock(mutex_);
  if (!location_) std::tie(kernel_, location_) = std::pair(&kernel, location);
  return false;
}

void Supervisor::poll_if_due(Clock::time_point now) noexcept {
  if (!poll_ || std::this_thread::get_id() != launching_thread_) return;
  if (now - std::max(last_poll_, start_.load()) < poll_interval) return;
  try {
    poll_();
  } catch (...) {
    exception_ = std::current_exception();
    has_stopped_ = true;
  }
  last_poll_ = Clock::now();
}

void Supervisor::throw_reason() {
  const std::string at = location_ ? *location_ + ": " : "";
  if (exception_) {
    interrupted_place =
        location_ ? fmt::format("{}kernel '{}' was stopped in this loop", at, *kernel_) : "";
    std::rethrow_exception(exception_);
  }
  fail<KernelFault>(
      "{}kernel '{}' was stopped{} at its time limit of {} s, and its arrays are partly written\n"
      "  hint: {}raise time_limit",
      at, *kernel_, location_ ? " in this loop" : "", time_limit_,
      location_ ? "see that the loop ends for every thread, or " : "");
}

std::string take_interrupted_place() { return std::exchange(interrupted_place, {}); }

}  // namespace crosswarp
