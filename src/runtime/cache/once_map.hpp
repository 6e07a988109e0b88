#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/platform/fork_safe_lock.hpp"

namespace crosswarp {

/// A small map whose values are made once and never removed, so that finding one takes no lock.
template <class Key, class Value>
class OnceMap {
 public:
  /// `make` returns a `std::unique_ptr<Value>`.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    if (Value* value = find(key)) [[likely]] {
      return *value;
    }
    const platform::ForkSafeLock lock(mutex_);
    if (Value* value = find(key)) return *value;
    nodes_.push_back(std::make_unique<Node>(Node{key, make(), newest_.load()}));
    newest_.store(nodes_.back().get(), std::memory_order_release);
    return *nodes_.back()->value;
  }

 private:
  struct Node {
    Key key;
    std::unique_ptr<Value> value;
    const Node* older;
  };

  Value* find(const Key& key) const {
    for (const Node* node = newest_.load(std::memory_order_acquire); node; node = node->older) {
      if (node->key == key) return node->value.get();
    }
    return nullptr;
  }

  std::atomic<const Node*> newest_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Node>> nodes_;
};

}  // namespace crosswarp
