// A codec's thread, and the short queue of strips between it and the caller.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "crosswarp/array.hpp"
#include "image/files/file_range.hpp"

namespace crosswarp::image {

using Poll = std::function<void()>;

/// Waits call `poll` every 20 ms. After `fail`, they throw what it was given first.
class StripQueue {
 public:
  static constexpr std::size_t capacity = 2;

  void push(Array strip, const Poll& poll = {});
  Array pop(const Poll& poll = {});
  void fail(const std::exception_ptr& failure);

 private:
  void wait(std::unique_lock<std::mutex>& lock, std::size_t blocking_size, const Poll& poll);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Array> strips_;
  std::exception_ptr failure_;
};

class Stage {
 public:
  /// `work` must own all that it uses, as it may outlive the stage.
  explicit Stage(std::function<void(StripQueue&, const StopFlag&)> work);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// Stops the work. A codec that cannot be interrupted is left to end by itself.
  ~Stage();

  StripQueue& queue() { return *queue_; }

  /// Waits for the work's end, and throws what it threw.
  void finish(const Poll& poll);

 private:
  std::shared_ptr<StripQueue> queue_ = std::make_shared<StripQueue>();
  StopFlag stop_ = std::make_shared<std::atomic<bool>>();
  std::shared_future<void> end_;
  std::thread thread_;
};

}  // namespace crosswarp::image
