#pragma once

#include <mutex>

#include "crosswarp/export.hpp"

namespace crosswarp::platform {

/// Holds a mutex, and makes `fork` wait until it is let go. A child therefore never inherits a
/// locked mutex, or a compile that is half done. These locks may nest.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex);

 private:
  struct Pass {
    Pass();
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    bool is_counted;
  };

  Pass pass_;
  std::lock_guard<std::mutex> lock_;
};

/// Waits for other threads to leave these locks, and keeps them out for good, so that none is
/// compiling while `exit` destroys LLVM's globals. Exported for the Python extension alone.
CROSSWARP_API void shut_out_other_threads();

}  // namespace crosswarp::platform
