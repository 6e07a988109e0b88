#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/metal/objective_c.hpp"

namespace crosswarp::apple {

/// The GPU's one command queue. Work on it is known by its ticket, which counts up from 1.
class Queue {
 public:
  using Ticket = std::uint64_t;

  /// Takes the fault of a caller's own work, so that no other thread's wait throws it.
  using Outcome = std::shared_ptr<std::exception_ptr>;

  explicit Queue(Id device);

  /// Lasts until the autorelease pool ends.
  Id new_command_buffer() const;

  /// With no `outcome`, a fault is thrown by a later `wait`.
  Ticket commit(Id command_buffer, const std::string& kernel, Outcome outcome);

  Ticket last_ticket() const { return committed_; }
  bool is_done(Ticket ticket) const { return ticket <= done_; }

  /// Waits for that work and all before it, calling `poll` now and then. Throws only what that
  /// does.
  void finish(Ticket ticket, const std::function<void()>& poll = {});

  /// The same, and then throws the first fault that nobody has been told of.
  void wait(Ticket ticket, const std::function<void()>& poll = {});

  /// Throws the fault of the caller's own work, which has finished.
  void throw_if_failed(const Outcome& outcome);

 private:
  struct Work {
    Owned commands;
    std::string kernel;
    Outcome outcome;
  };

  void retire_finished();

  const Owned queue_;
  std::mutex mutex_;
  std::deque<Work> running_;  // From the ticket after `done_`.
  std::atomic<Ticket> committed_ = 0;
  std::atomic<Ticket> done_ = 0;
  std::exception_ptr untold_;
};

}  // namespace crosswarp::apple
