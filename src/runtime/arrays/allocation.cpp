#include "runtime/arrays/allocation.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "runtime/fail.hpp"
#include "runtime/platform/fork_safe_lock.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp {
namespace {

using Block = std::span<std::byte>;

constexpr std::size_t min_mapped_bytes = 128 << 10;

/// Mappings that were freed lately. Reusing one saves a page fault for each of its pages.
class BlockPool {
 public:
  static BlockPool& instance() {
    static auto* pool = new BlockPool;  // Arrays may outlive static destructors.
    return *pool;
  }

  /// The latest block that is at most a quarter too large, or an empty one.
  Block take(std::size_t bytes) {
    const platform::ForkSafeLock lock(mutex_);
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](Block block) {
      return block.size() >= bytes && block.size() - bytes <= bytes / 4;
    });
    if (found == blocks_.rend()) return {};
    const Block block = *found;
    blocks_.erase(std::next(found).base());
    held_bytes_ -= block.size();
    return block;
  }

  void give(Block block) {
    if (block.size() > max_bytes_) return platform::unmap_pages(block);
    const platform::ForkSafeLock lock(mutex_);
    while (blocks_.size() == max_blocks || held_bytes_ + block.size() > max_bytes_) drop_oldest();
    blocks_.push_back(block);
    held_bytes_ += block.size();
  }

  void clear() {
    const platform::ForkSafeLock lock(mutex_);
    while (!blocks_.empty()) drop_oldest();
  }

 private:
  static constexpr std::size_t max_blocks = 64;

  BlockPool() { blocks_.reserve(max_blocks); }

  void drop_oldest() {
    platform::unmap_pages(blocks_.front());
    held_bytes_ -= blocks_.front().size();
    blocks_.erase(blocks_.begin());
  }

  const std::uint64_t max_bytes_ =
      std::min<std::uint64_t>(1 << 30, platform::usable_memory_bytes() / 8);
  std::mutex mutex_;
  std::vector<Block> blocks_;  // Oldest first.
  std::size_t held_bytes_ = 0;
};

Block map_fresh(std::size_t bytes) {
  const Block block = platform::map_pages(bytes);
  if (!block.empty()) return block;
  BlockPool::instance().clear();
  return platform::map_pages(bytes);
}

}  // namespace

Allocation::Allocation(std::size_t bytes, Contents contents) {
  const std::size_t padded = bytes + alignment;
  bool is_fresh = false;
  if (bytes < min_mapped_bytes) {
    if (void* memory = std::malloc(padded)) block_ = {static_cast<std::byte*>(memory), padded};
  } else if (bytes <= PTRDIFF_MAX) {
    block_ = BlockPool::instance().take(padded);
    is_fresh = block_.empty();
    if (is_fresh) block_ = map_fresh(padded);
  }
  if (block_.empty()) fail<Error>("out of memory: {} bytes could not be allocated", bytes);

  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(block_.data()) % alignment;
  usable_ = block_.subspan(skipped, bytes);
  if (!is_fresh && contents == Contents::zeros) std::memset(data(), 0, bytes);
}

void Allocation::release() noexcept {
  if (size() < min_mapped_bytes) return std::free(block_.data());
  BlockPool::instance().give(block_);
}

}  // namespace crosswarp
