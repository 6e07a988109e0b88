#include "runtime/check/sweeps.hpp"

#include <algorithm>
#include <bit>

#include "runtime/check/shadow.hpp"

namespace crosswarp {
namespace {

constexpr std::uint64_t max_sweep_stride = 16;

// Every n-th bit of a block's.
constexpr auto every_nth = [] {
  std::array<std::uint64_t, max_sweep_stride + 1> patterns{};
  for (unsigned n = 1; n < patterns.size(); ++n) {
    for (unsigned bit = 0; bit < Block::places; bit += n) patterns[n] |= std::uint64_t{1} << bit;
  }
  return patterns;
}();

}  // namespace

std::uint32_t keep_sweeps(const CheckCall& call, std::uint32_t lanes, std::uint32_t bytes,
                          const ArrayView& array, Access access, Stamp group_start) {
  const Shadow& shadow = *array.shadow;
  const std::uint64_t* const offsets = call.first.data();
  const unsigned shift = shadow.shift();
  const std::uint64_t zero = array.shadow_offset + array.before;
  const std::uint32_t pairs = lanes & lanes >> 1;
  if (pairs == 0) return lanes;
  const unsigned sample = std::countr_zero(pairs);
  const std::uint64_t step = offsets[sample + 1] - offsets[sample];
  const std::uint64_t stride = step >> shift;
  const std::uint64_t width = bytes >> shift;
  // A wide stride takes many blocks, which is slower than slots. Only bytes need the saving.
  const std::uint64_t max_stride = shift == 0 ? max_sweep_stride : 2;
  if (stride < width || stride > max_stride ||
      shadow.block_of((zero + offsets[sample]) >> shift).is_expanded()) {
    return lanes;
  }
  std::uint64_t irregular = 0;
  for (unsigned lane = 1; lane < warp_size; ++lane)
    irregular |= offsets[lane] - offsets[lane - 1] - step;
  std::uint32_t goes_on = pairs;  // The lanes whose neighbour is one step further.
  for (unsigned lane = 0; irregular != 0 && lane + 1 < warp_size; ++lane) {
    goes_on &= ~(std::uint32_t{offsets[lane + 1] - offsets[lane] != step} << lane);
  }

  const std::uint64_t pattern = every_nth[stride] * ((std::uint64_t{1} << width) - 1);
  std::uint32_t left = 0;
  for (std::uint32_t rest = lanes; rest != 0;) {
    const unsigned lane = std::countr_zero(rest);
    const std::uint64_t place = (zero + offsets[lane]) >> shift;
    const unsigned start = place % Block::places;
    const bool fits = start + width <= Block::places;
    const unsigned room = fits ? static_cast<unsigned>(Block::places - start - width) /
                                         static_cast<unsigned>(stride) +
                                     1
                               : 1;
    const unsigned count = std::min<unsigned>(std::countr_one(goes_on >> lane) + 1, room);
    const auto taken = static_cast<std::uint32_t>(((std::uint64_t{1} << count) - 1) << lane);
    const std::uint64_t span = (std::uint64_t{1} << ((count - 1) * stride + width)) - 1;
    const Sweep sweep{access.by(call.warp * warp_size + lane),
                      static_cast<std::uint32_t>((pattern & span) << start),
                      static_cast<std::uint8_t>(start), static_cast<std::uint8_t>(stride)};
    if (!fits || !shadow.block_of(place).keep(sweep, group_start)) left |= taken;
    rest &= ~taken;
  }
  return left;
}

}  // namespace crosswarp
