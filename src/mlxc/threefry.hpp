#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace crosswarp::mlxc {

using Key = std::array<std::uint32_t, 2>;

// Fills `words` from Threefry-2x32 with 20 rounds (Salmon et al., 2011), in MLX's order: the list
// is cut in two, and the words at the same place in each half come from one block.
void fill_random_words(Key key, std::span<std::uint32_t> words);

}  // namespace crosswarp::mlxc
