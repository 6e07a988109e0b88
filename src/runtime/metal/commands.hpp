#pragma once

#include <span>

#include "runtime/metal/library.hpp"
#include "runtime/metal/staging.hpp"

namespace crosswarp::apple {

/// A kernel as a dispatch needs it.
struct Callee {
  const Pipeline& pipeline;
  const Signature& signature;
  std::span<const Slot> slots;
};

/// One launch's dispatches, which run in order. What has not been committed at its end is dropped.
class Commands {
 public:
  /// `buffers` are all that the dispatches reach, but for an `outbox`. If `is_awaited`, `wait`
  /// throws their faults; else whoever next waits for the queue gets them.
  Commands(Queue& queue, const std::string& kernel,
           std::span<const std::shared_ptr<Buffer>> buffers, Buffer* outbox, bool is_awaited);
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;
  ~Commands();

  /// Throws LaunchError if the group memory does not fit.
  void dispatch(const Callee& callee, std::span<const Place> places, const LaunchSizes& sizes);

  void commit();

  /// Commits, and waits for all.
  void wait(const std::function<void()>& poll);

  /// For when the launch is given up: a GPU's kernel cannot be stopped.
  void finish() { queue_.finish(ticket_); }

 private:
  void begin();
  void bind(const Callee& callee, std::span<const Place> places);

  Queue& queue_;
  const std::string& kernel_;
  const std::span<const std::shared_ptr<Buffer>> buffers_;
  Buffer* const outbox_;
  const Queue::Outcome outcome_;
  Owned command_buffer_;
  Owned encoder_;
  std::size_t dispatches_ = 0;
  Queue::Ticket ticket_ = 0;
};

}  // namespace crosswarp::apple
