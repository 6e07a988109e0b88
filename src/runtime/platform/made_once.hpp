#pragma once

#include <atomic>
#include <mutex>

#include "runtime/platform/fork_safe_lock.hpp"

namespace crosswarp::platform {

/// A global that is made on first use, and that a `fork` never finds half made. It is never
/// destroyed, as arrays may outlive static destructors.
template <class Value>
class MadeOnce {
 public:
  bool is_made() const { return value_ != nullptr; }

  const Value& get() {
    if (const Value* made = value_) return *made;
    const ForkSafeLock lock(mutex_);
    if (!value_) value_ = new Value;
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::atomic<const Value*> value_ = nullptr;
};

}  // namespace crosswarp::platform
