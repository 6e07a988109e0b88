#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/ptx_abi.hpp"
#include "runtime/cuda/card_memory.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp::cuda {

/// Copies on the card of the host memory that launches reach by address. Bindings that overlap on
/// the host overlap alike there. It may end once the launches are queued, unless it `is_written`.
class Staging {
 public:
  explicit Staging(CardMemory& memory) : memory_(memory) {}

  /// Points one launch's bindings at the card, but for values that its parameter block holds.
  void add(const Signature& signature, const ptx::Image& image, std::span<Binding> bindings);

  bool is_written() const { return !written_.empty(); }

  /// Gives the host what the kernel wrote.
  void copy_back() const;

 private:
  struct Piece {
    Binding* binding;
    const Parameter* parameter;

    std::byte* start() const {
      return static_cast<std::byte*>(binding->data) - binding->extent.before;
    }
    std::byte* end() const {
      return static_cast<std::byte*>(binding->data) + binding->extent.after;
    }
  };

  /// Pieces that overlap.
  struct Range {
    std::span<const Piece> pieces;
    std::size_t bytes;
    std::size_t lead = 0;  ///< The padding before it that aligns its pieces.

    std::byte* start() const { return pieces.front().start(); }
  };

  struct Written {
    std::byte* host;
    const void* card;
    std::size_t bytes;
  };

  static std::vector<Range> ranges_of(std::span<Piece> pieces);
  void* allocate(std::size_t bytes);
  void move(const Range& range, Address to);

  CardMemory& memory_;
  std::vector<std::shared_ptr<void>> blocks_;
  std::vector<Written> written_;
};

}  // namespace crosswarp::cuda
