#include "cpu/random/elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <cstring>

namespace crosswarp::test {
namespace {

constexpr auto elements = std::to_array<Element>({
    {"uint", Dtype::uint32},
    {"uchar", Dtype::uint8},
    {"schar", Dtype::int8},
    {"ushort", Dtype::uint16},
    {"short", Dtype::int16},
    {"ulong", Dtype::uint64},
    {"half", Dtype::float16},
    {"float", Dtype::float32},
    {"uint2", Dtype::uint32, 2},
    {"uint4", Dtype::uint32, 4},
    {"float4", Dtype::float32, 4},
    {"uchar4", Dtype::uint8, 4},
    {"short2", Dtype::int16, 2},
    {"ushort4", Dtype::uint16, 4},
    {"Triple<uint>", Dtype::uint32, 3},
    {"Triple<uchar>", Dtype::uint8, 3},
});

Word saturated(double real) {
  if (std::isnan(real)) return 0;
  return static_cast<std::int32_t>(std::clamp<double>(real, INT_MIN, INT_MAX));
}

double half_value(std::uint64_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<double>(bits & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15) != 0 ? -size : size;
}

// Of a whole number under 1,024, which is exact.
Word half_bits(Word number) {
  const int width = std::bit_width(number);
  return number == 0 ? 0 : (width + 14) << 10 | (number << (11 - width) & 1023);
}

Word to_word(Dtype dtype, std::uint64_t bits) {
  switch (dtype) {
    case Dtype::int8:
      return ((bits ^ 0x80) - 0x80);
    case Dtype::int16:
      return ((bits ^ 0x8000) - 0x8000);
    case Dtype::float16:
      return saturated(half_value(bits) * 4);
    case Dtype::float32:
      return saturated(std::bit_cast<float>(Word(bits)) * 4.0);
    default:
      return bits + (bits >> 32) * 5;
  }
}

std::uint64_t from_word(Dtype dtype, Word value) {
  if (dtype == Dtype::float16) return half_bits(value & 1023);
  if (dtype == Dtype::float32) return std::bit_cast<Word>(static_cast<float>(value & 0xffff));
  return dtype == Dtype::uint64 ? value * 0x1'0003ULL : value;
}

}  // namespace

Word Element::load(std::span<const std::byte> array, std::uint64_t index) const {
  if (index >= array.size() / bytes()) return 0;
  const std::size_t size = size_of(component);
  Word sum = 0;
  for (Word k = 0; k < components; ++k) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &array[(index * components + k) * size], size);
    sum = sum * 3 + to_word(component, bits);
  }
  return sum;
}

bool Element::store(std::span<std::byte> array, std::uint64_t index, Word value) const {
  if (index >= array.size() / bytes()) return false;
  const std::size_t size = size_of(component);
  for (Word k = 0; k < components; ++k) {
    const std::uint64_t bits = from_word(component, (value >> k) + k);
    std::memcpy(&array[(index * components + k) * size], &bits, size);
  }
  return true;
}

const Element& word_element() { return elements[0]; }

const Element& random_element(Dice& dice) {
  return dice.one_in(3) ? word_element() : elements[dice.below(elements.size())];
}

}  // namespace crosswarp::test
