#pragma once

#include <array>
#include <cstddef>
#include <forward_list>
#include <memory>
#include <span>
#include <type_traits>

#include "runtime/arrays/allocation.hpp"

namespace crosswarp {

/// Memory for the length of one launch. The usual few hundred bytes need no allocation.
class Arena {
 public:
  /// `alignment` is at most `Allocation::alignment`.
  std::byte* allocate(std::size_t bytes, std::size_t alignment) {
    const std::size_t start = (used_ + alignment - 1) & -alignment;
    if (bytes > local_.size() - start) return overflow_.emplace_front(bytes).data();
    used_ = start + bytes;
    return local_.data() + start;
  }

  /// Value-initialised.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  std::span<T> array(std::size_t count) {
    auto* elements = reinterpret_cast<T*>(allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(elements, count);
    return {elements, count};
  }

 private:
  alignas(Allocation::alignment) std::array<std::byte, 1024> local_;
  std::size_t used_ = 0;
  std::forward_list<Allocation> overflow_;
};

}  // namespace crosswarp
