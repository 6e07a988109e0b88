// The types that random kernels keep in memory, and the meaning of frame.inc's `to_word` and `set`.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cpu/random/dice.hpp"
#include "crosswarp/dtype.hpp"

namespace crosswarp::test {

using Bytes = std::vector<std::byte>;

/// Any element's size divides it.
inline constexpr Word common_bytes = 48;

struct Element {
  const char* name;
  Dtype component;
  Word components = 1;

  Word bytes() const { return size_of(component) * components; }

  /// Zero if the index is out of range.
  Word load(std::span<const std::byte> array, std::uint64_t index) const;

  /// Does nothing, and returns false, if the index is out of range.
  bool store(std::span<std::byte> array, std::uint64_t index, Word value) const;
};

const Element& word_element();
const Element& random_element(Dice& dice);

}  // namespace crosswarp::test
