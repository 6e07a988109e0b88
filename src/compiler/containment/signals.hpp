// The part of containment that depends on the operating system.
#pragma once

#include <chrono>
#include <functional>

namespace crosswarp {

enum class Ending { returned, crashed, overflowed_stack, timed_out, abandoned };

/// Runs `work`, which must not throw, on a new thread, and says how it ended. The host's handlers
/// still get the signals of every other thread. Throws std::system_error if no thread can start.
Ending run_guarded(const std::function<void()>& work, std::chrono::milliseconds processor_time);

/// Leaves the `work` that this thread is running, without unwinding it.
[[noreturn]] void abandon_guarded_work();

}  // namespace crosswarp
