#include "runtime/platform/fork_safe_lock.hpp"

#include <pthread.h>

#include <memory>

namespace crosswarp::platform {
namespace {

// glibc's shared mutex lets a reader in while a writer waits, which nesting relies on.
std::shared_mutex gate;

// A child cannot unlock what its parent's thread locked, so it starts with a new gate.
[[maybe_unused]] const int registered =
    pthread_atfork([] { gate.lock(); }, [] { gate.unlock(); }, [] { std::construct_at(&gate); });

}  // namespace

ForkSafeLock::ForkSafeLock(std::mutex& mutex) : gate_(gate), lock_(mutex) {}

}  // namespace crosswarp::platform
