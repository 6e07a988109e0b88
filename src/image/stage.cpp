#include "image/stage.hpp"

#include <chrono>

#include "crosswarp/error.hpp"

namespace crosswarp::image {
namespace {

constexpr std::chrono::milliseconds poll_interval(20);
constexpr std::chrono::milliseconds time_to_stop(500);

}  // namespace

void StripQueue::wait(std::unique_lock<std::mutex>& lock, std::size_t blocking_size,
                      const Poll& poll) {
  const auto can_go_on = [&] { return failure_ || strips_.size() != blocking_size; };
  while (!changed_.wait_for(lock, poll_interval, can_go_on)) {
    lock.unlock();
    if (poll) poll();
    lock.lock();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void StripQueue::push(Array strip, const Poll& poll) {
  std::unique_lock lock(mutex_);
  wait(lock, capacity, poll);
  strips_.push_back(std::move(strip));
  changed_.notify_all();
}

Array StripQueue::pop(const Poll& poll) {
  std::unique_lock lock(mutex_);
  wait(lock, 0, poll);
  Array strip = std::move(strips_.front());
  strips_.pop_front();
  changed_.notify_all();
  return strip;
}

void StripQueue::fail(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure;
  changed_.notify_all();
}

Stage::Stage(std::function<void(StripQueue&, const StopFlag&)> work) {
  std::promise<void> end;
  end_ = end.get_future();
  thread_ = std::thread(
      [work = std::move(work), queue = queue_, stop = stop_, end = std::move(end)]() mutable {
        try {
          work(*queue, stop);
          end.set_value();
        } catch (const std::exception&) {
          queue->fail(std::current_exception());
          end.set_exception(std::current_exception());
        }
      });
}

Stage::~Stage() {
  *stop_ = true;
  queue_->fail(std::make_exception_ptr(Error("the work was stopped")));
  if (end_.wait_for(time_to_stop) == std::future_status::ready) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Stage::finish(const Poll& poll) {
  while (end_.wait_for(poll_interval) != std::future_status::ready) {
    if (poll) poll();
  }
  end_.get();
}

}  // namespace crosswarp::image
