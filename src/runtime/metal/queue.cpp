#include "runtime/metal/queue.hpp"

#include <chrono>
#include <thread>

#include "runtime/fail.hpp"

namespace crosswarp::apple {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto poll_interval = std::chrono::milliseconds(20);
constexpr auto nap = std::chrono::microseconds(100);

bool has_ended(Id commands) {
  const UInteger status = api().status(commands);
  return status == status_completed || status == status_error;
}

/// Metal's own wait cannot be interrupted, so this one spins until the first poll is due.
void wait_polling(Id commands, const std::function<void()>& poll) {
  bool is_long = false;
  for (auto next_poll = Clock::now() + poll_interval; !has_ended(commands);) {
    if (Clock::now() >= next_poll) {
      poll();
      is_long = true;
      next_poll = Clock::now() + poll_interval;
    }
    is_long ? std::this_thread::sleep_for(nap) : std::this_thread::yield();
  }
}

std::exception_ptr fault_of(Id error, const std::string& kernel) {
  const Integer code = error ? api().error_code(error) : 0;
  const std::string message =
      fmt::format("kernel '{}' failed on metal: {}", kernel, describe_error(error));
  if (code == error_out_of_memory) {
    return std::make_exception_ptr(Error("out of memory: " + message));
  }
  const char* hint =
      code == error_timeout
          ? "macOS ends a kernel that holds the GPU for too long; split the launch"
          : "on the CPU, a write out of range is reported with its line and its thread";
  return std::make_exception_ptr(KernelFault(fmt::format("{}\n  hint: {}", message, hint)));
}

}  // namespace

Queue::Queue(Id device) : queue_(api().new_queue(device)) {
  if (!queue_) fail<Error>("metal could not make a command queue");
}

Id Queue::new_command_buffer() const {
  Id commands = api().command_buffer(queue_.get());
  if (!commands) fail<Error>("metal could not make a command buffer");
  return commands;
}

Queue::Ticket Queue::commit(Id command_buffer, const std::string& kernel, Outcome outcome) {
  const std::lock_guard lock(mutex_);
  retire_finished();
  running_.push_back({Owned::retaining(command_buffer), kernel, std::move(outcome)});
  api().commit(command_buffer);
  return ++committed_;
}

void Queue::retire_finished() {
  for (; !running_.empty() && has_ended(running_.front().commands.get()); ++done_) {
    const Work& work = running_.front();
    std::exception_ptr& fault = work.outcome ? *work.outcome : untold_;
    if (!fault && api().status(work.commands.get()) == status_error) {
      fault = fault_of(api().error(work.commands.get()), work.kernel);
    }
    running_.pop_front();
  }
}

void Queue::finish(Ticket ticket, const std::function<void()>& poll) {
  while (!is_done(ticket)) {
    const AutoreleasePool pool;
    std::unique_lock lock(mutex_);
    retire_finished();
    if (is_done(ticket)) return;
    const Owned oldest = Owned::retaining(running_.front().commands.get());
    lock.unlock();
    poll ? wait_polling(oldest.get(), poll) : api().wait(oldest.get());
  }
}

void Queue::wait(Ticket ticket, const std::function<void()>& poll) {
  if (is_forked()) fail("metal cannot be used: {}", fork_advice);
  finish(ticket, poll);
  const std::lock_guard lock(mutex_);
  if (untold_) std::rethrow_exception(std::exchange(untold_, nullptr));
}

void Queue::throw_if_failed(const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  if (*outcome) std::rethrow_exception(std::exchange(*outcome, nullptr));
}

}  // namespace crosswarp::apple
