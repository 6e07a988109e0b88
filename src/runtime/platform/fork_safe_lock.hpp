#pragma once

#include <mutex>
#include <shared_mutex>

namespace crosswarp::platform {

/// Holds a mutex, and makes `fork` wait until it is let go. A child therefore never inherits a
/// locked mutex, or a compile that is half done. These locks may nest.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex);

 private:
  std::shared_lock<std::shared_mutex> gate_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace crosswarp::platform
