#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace crosswarp {

/// Runs `work` on a thread with a very large stack, and waits for it. Whatever goes wrong becomes a
/// CompileError at `location`: an exception, a fatal LLVM error, a failed allocation, a crash, or
/// the use of more than `processor_time`. After the last three, what `work` allocated is leaked.
/// The caller must keep the process from forking meanwhile, as the runtime's ForkSafeLock does.
void contain(const std::string& location, const std::function<void()>& work,
             std::chrono::milliseconds processor_time = std::chrono::minutes(2));

}  // namespace crosswarp
