#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/arrays/allocation.hpp"

namespace crosswarp {

/// Memory for launch records, which is freed all at once. It starts small, as each level of a deep
/// recursion has its own.
class RecordMemory {
 public:
  /// Null if it must `grow` first.
  std::byte* take(std::size_t bytes, std::size_t alignment) {
    const std::uintptr_t start = (next_ + alignment - 1) & -alignment;
    if (start + bytes > end_) return nullptr;
    next_ = start + bytes;
    return reinterpret_cast<std::byte*>(start);
  }

  /// Makes room for at least `bytes`, and returns how much memory that took.
  std::size_t grow(std::size_t bytes) {
    constexpr std::size_t smallest = 512;
    constexpr std::size_t largest = 4 << 20;
    const std::size_t size = std::max(bytes, std::clamp(3 * bytes_, smallest, largest));
    next_ = reinterpret_cast<std::uintptr_t>(blocks_.emplace_back(size).data());
    end_ = next_ + size;
    bytes_ += size;
    return size;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  std::vector<Allocation> blocks_;
  std::uintptr_t next_ = 0;
  std::uintptr_t end_ = 0;
  std::size_t bytes_ = 0;
};

/// The records that one wave of launches made. They last until all their parents have completed.
struct Generation {
  std::vector<RecordMemory> memory;
  std::size_t parents = 0;
};

}  // namespace crosswarp
