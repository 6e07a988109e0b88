#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "core/compiler_interface.hpp"
#include "runtime/platform/fork_safe_lock.hpp"

namespace crosswarp {

/// Keeps the values that were used last. Threads that want one key wait for a single `make`;
/// threads that want other keys do not wait.
template <class Value>
class MemoryCache {
 public:
  explicit MemoryCache(std::size_t capacity) : capacity_(capacity) {}

  template <class Make, class IsCurrent>
  std::shared_ptr<Value> get(const Digest& key, const Make& make, const IsCurrent& is_current) {
    const std::shared_ptr<Slot> slot = slot_for(key);
    const platform::ForkSafeLock lock(slot->mutex);
    if (!slot->value || !is_current(*slot->value)) slot->value = make();
    return slot->value;
  }

  template <class Make>
  std::shared_ptr<Value> get(const Digest& key, const Make& make) {
    return get(key, make, [](const Value&) { return true; });
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<Value> value;
    std::uint64_t last_use = 0;  // Guarded by the cache's mutex.
  };

  std::shared_ptr<Slot> slot_for(const Digest& key) {
    const platform::ForkSafeLock lock(mutex_);
    auto found = slots_.find(key);
    if (found == slots_.end()) {
      if (slots_.size() == capacity_) {
        slots_.erase(std::min_element(slots_.begin(), slots_.end(), [](auto& a, auto& b) {
          return a.second->last_use < b.second->last_use;
        }));
      }
      found = slots_.emplace(key, std::make_shared<Slot>()).first;
    }
    found->second->last_use = ++uses_;
    return found->second;
  }

  const std::size_t capacity_;
  std::mutex mutex_;
  std::map<Digest, std::shared_ptr<Slot>> slots_;
  std::uint64_t uses_ = 0;
};

}  // namespace crosswarp
