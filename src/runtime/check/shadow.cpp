#include "runtime/check/shadow.hpp"

#include <bit>
#include <utility>

#include "runtime/arithmetic.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp {

Shadow::~Shadow() {
  if (!pages_.empty()) platform::unmap_pages(pages_);
}

void Shadow::refine(std::uint32_t bytes) {
  const auto shift = static_cast<unsigned>(std::countr_zero(bytes));
  if (shift >= shift_ || array_bytes_ == 0) return;
  Shadow coarse(array_bytes_);
  const std::uint64_t blocks = ceil_div(array_bytes_, std::uint64_t{bytes} * Block::places);
  const std::uint64_t places = blocks * Block::places;
  const std::span<std::byte> pages =
      platform::map_pages(places * slots * sizeof(std::uint64_t) + blocks * sizeof(Block));
  if (pages.empty()) {
    fail<Error>("out of memory for checking an array of {} bytes; check a smaller case",
                array_bytes_);
  }
  coarse.pages_ = std::exchange(pages_, pages);
  coarse.places_ = std::exchange(places_, places);
  coarse.shift_ = std::exchange(shift_, shift);
  // Group memory has no blocks, and nothing of it outlives a launch.
  for (std::uint64_t place = 0; !coarse.is_empty() && place < places; ++place) {
    const std::uint64_t old = place >> (coarse.shift_ - shift);
    Block& block = coarse.block_of(old);
    if (!block.is_expanded() && !block.is_empty()) coarse.expand(old);
    if (!block.is_expanded()) continue;
    if (place % Block::places == 0) expand(place);
    const unsigned used = Access(coarse.slot(old)).company() != Company::none ? slots : 1;
    for (unsigned number = 0; number < used; ++number) {
      if (const std::uint64_t word = coarse.slot(old, number)) slot(place, number) = word;
    }
  }
}

}  // namespace crosswarp
