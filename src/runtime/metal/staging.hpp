#pragma once

#include <span>
#include <vector>

#include "core/apple_abi.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/metal/shared_memory.hpp"

namespace crosswarp::apple {

/// What one parameter is bound to: a place in a buffer, bytes that Metal copies, or nothing.
struct Place {
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
  const void* bytes = nullptr;
  std::uint64_t size = 0;  ///< Of those bytes, or of group memory.
};

/// Apple's GPUs bind `constant` memory at multiples of this.
inline constexpr std::uint64_t constant_alignment = 4;

/// Finds a launch's arguments places. Large host arrays are used where they lie, and small ones are
/// copied. Bindings that overlap on the host overlap alike on the GPU.
class Staging {
 public:
  /// With `needs_addresses`, everything is in a buffer, so that children can be given pointers.
  Staging(SharedMemory& memory, const Signature& signature, std::span<const Slot> slots,
          std::span<const Binding> bindings, bool needs_addresses);

  std::span<const Place> places() const { return places_; }
  std::span<const std::shared_ptr<Buffer>> buffers() const { return buffers_; }

  /// Whether the GPU reaches memory that is the caller's again when the launch returns.
  bool borrows() const { return borrows_; }
  bool must_be_awaited() const { return borrows_ || !written_.empty(); }

  /// Gives the host what the kernel wrote to copies.
  void copy_back() const;

 private:
  struct Piece {
    std::size_t parameter;
    std::byte* start;
    std::byte* end;
  };

  struct Written {
    std::byte* host;
    const std::byte* copy;
    std::size_t bytes;
  };

  bool place_on_device(std::size_t parameter);
  bool place_inline(const Piece& piece);
  bool place_in_host_pages(std::span<const Piece> pieces, std::span<std::byte> range);
  void place_in_copy(std::span<const Piece> pieces, std::span<std::byte> range);
  void place_overlapping(std::span<const Piece> pieces, std::span<std::byte> range);
  bool suits(std::size_t parameter, std::uint64_t offset) const;

  SharedMemory& memory_;
  const std::span<const Parameter> parameters_;
  const std::span<const Slot> slots_;
  const std::span<const Binding> bindings_;
  const bool needs_addresses_;
  std::vector<Place> places_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
  std::vector<Written> written_;
  bool borrows_ = false;
};

}  // namespace crosswarp::apple
