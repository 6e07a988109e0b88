#include "mlxc/threefry.hpp"

#include <bit>

namespace crosswarp::mlxc {
namespace {

Key encrypt(Key key, std::uint32_t left, std::uint32_t right) {
  constexpr std::uint32_t parity = 0x1bd11bda;
  constexpr std::array rotation = {13, 15, 26, 6, 17, 29, 16, 24};
  const std::array schedule = {key[0], key[1], key[0] ^ key[1] ^ parity};
  const auto inject = [&](std::uint32_t number) {
    left += schedule[number % 3];
    right += schedule[(number + 1) % 3] + number;
  };
#pragma GCC unroll 20
  for (std::uint32_t round = 0; round < 20; ++round) {
    if (round % 4 == 0) inject(round / 4);
    left += right;
    right = std::rotl(right, rotation[round % 8]) ^ left;
  }
  inject(5);
  return {left, right};
}

}  // namespace

void fill_random_words(Key key, std::span<std::uint32_t> words) {
  const std::size_t half = (words.size() + 1) / 2;
  for (std::size_t first = 0; first < half; ++first) {
    const std::size_t second = first + half;
    const bool has_partner = second < words.size();
    const Key block = encrypt(key, first, has_partner ? second : 0);
    words[first] = block[0];
    if (has_partner) words[second] = block[1];
  }
}

}  // namespace crosswarp::mlxc
