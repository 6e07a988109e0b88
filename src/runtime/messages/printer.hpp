#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace crosswarp {

/// Carries what a launch prints to the caller's `print`, or else to standard output. Each printf
/// stays whole, and they keep the order in which they were added. These throw if text is lost.
class Printer {
 public:
  explicit Printer(const std::function<void(std::string_view)>& print) : print_(print) {}

  /// From any thread.
  void add(std::string_view text);

  /// From the launching thread.
  void deliver();

 private:
  bool may_deliver_here() const;

  const std::function<void(std::string_view)>& print_;
  const std::thread::id launching_thread_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::string held_;
};

}  // namespace crosswarp
