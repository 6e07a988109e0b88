#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace crosswarp {

/// Owns aligned host memory. Large allocations ask for huge pages, and are kept for reuse.
class Allocation {
 public:
  static constexpr std::size_t alignment = 64;

  enum class Contents : std::uint8_t { any, zeros };

  Allocation() = default;
  /// Throws Error if there is not enough memory.
  explicit Allocation(std::size_t bytes, Contents contents = Contents::any);
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Allocation() {
    if (!block_.empty()) release();
  }

  std::byte* data() const { return usable_.data(); }
  std::size_t size() const { return usable_.size(); }

 private:
  void swap(Allocation& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(usable_, other.usable_);
  }
  void release() noexcept;

  std::span<std::byte> block_;
  std::span<std::byte> usable_;
};

}  // namespace crosswarp
