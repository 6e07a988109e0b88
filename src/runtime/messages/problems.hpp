#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "core/launch_words.hpp"
#include "core/residency.hpp"
#include "runtime/messages/child_launch.hpp"

namespace crosswarp {

/// What has gone wrong in a launch and its descendants. Any thread may add to it.
class Problems {
 public:
  /// A failed assertion or the like. The other threads go on, and what they print is kept.
  void add_failure(const ChildLaunch& launch, const MessageSite& site, std::uint64_t thread);

  /// `limits` are those of `child`, the kernel that could not be launched.
  void add_bad_launch(const ChildLaunch& launch, std::uint64_t thread, const LaunchWords& given,
                      const Signature& child, const Residency& limits);

  /// Keeps the exception in flight. No more messages are taken after it.
  void stop() noexcept;

  bool has_stopped() const { return has_stopped_.load(std::memory_order_relaxed); }
  bool is_empty() const { return is_empty_.load(std::memory_order_relaxed); }
  void throw_if_any();

 private:
  void add(const ChildLaunch& launch, std::uint64_t thread,
           const std::function<std::string(const std::string&)>& describe);

  std::atomic<bool> is_empty_ = true;
  std::atomic<bool> has_stopped_ = false;
  std::mutex mutex_;
  std::exception_ptr exception_;
  const ChildLaunch* first_launch_ = nullptr;
  std::uint64_t first_thread_ = 0;
  std::string first_;
  std::uint64_t count_ = 0;
};

}  // namespace crosswarp
