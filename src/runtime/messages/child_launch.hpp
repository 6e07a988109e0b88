#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/lowered_kernel.hpp"
#include "runtime/launch/sizes.hpp"

namespace crosswarp {

inline constexpr std::uint32_t max_launch_depth = 1 << 16;
inline constexpr std::uint64_t max_pending_launch_bytes = 512 << 20;

struct Generation;

/// Where the launches made at one site keep their arguments.
struct RecordLayout {
  struct Slot {
    enum class Holds : std::uint8_t { pointer, bytes, group_memory, roots_buffer };

    Holds holds;
    std::uint32_t place;  ///< An offset from the record's start, or the root's parameter.
    std::uint32_t bytes = 0;
  };

  const LoweredKernel* kernel = nullptr;
  std::uint32_t member = 0;  ///< 0 is the root's kernel, and n its `descendants[n - 1]`.
  bool is_leaf = true;       ///< The kernel launches nothing.
  std::vector<Slot> slots;   ///< One for each parameter but the `Residency` table.
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 0;
};

struct RecordedPointer {
  static constexpr std::uint64_t no_buffer = ~0ULL;

  std::uint64_t address;
  std::uint64_t buffer;  ///< The root's parameter that it points into.
};

/// A launch that has not completed. Its arguments follow it in memory.
struct ChildLaunch {
  const RecordLayout* layout = nullptr;
  LaunchSizes sizes{};
  std::uint32_t shared_bytes = 0;
  std::uint32_t depth = 0;
  ChildLaunch* next = nullptr;  ///< In its stream.

  // These are the tree's own.
  ChildLaunch* parent = nullptr;
  ChildLaunch* tail = nullptr;
  Generation* children = nullptr;
  std::uint64_t open_streams = 0;

  const LoweredKernel& kernel() const { return *layout->kernel; }
  std::byte* at(std::uint32_t offset) { return reinterpret_cast<std::byte*>(this) + offset; }
  const std::byte* at(std::uint32_t offset) const {
    return reinterpret_cast<const std::byte*>(this) + offset;
  }
};

/// For the launches that `site` makes, or for the root itself if that is null.
RecordLayout record_layout(const LoweredKernel& root, const MessageSite* site);

inline const LoweredKernel& member_of(const LoweredKernel& root, std::size_t member) {
  return *(member == 0 ? &root : &root.descendants.at(member - 1));
}

}  // namespace crosswarp
