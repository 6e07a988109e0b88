// <bit>
#pragma once

#include <cuda/device/basics.h>

namespace std {

using __cw::bit_cast;

template <class Bits>
  requires(__is_unsigned(Bits))
constexpr int popcount(Bits bits) {
  return __builtin_popcountg(bits);
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr int countl_zero(Bits bits) {
  return __builtin_clzg(bits, int(8 * sizeof(Bits)));
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr int countr_zero(Bits bits) {
  return __builtin_ctzg(bits, int(8 * sizeof(Bits)));
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr int bit_width(Bits bits) {
  return 8 * sizeof(Bits) - std::countl_zero(bits);
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr bool has_single_bit(Bits bits) {
  return std::popcount(bits) == 1;
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr Bits bit_ceil(Bits bits) {
  return bits <= 1 ? 1 : Bits(1) << std::bit_width(Bits(bits - 1));
}
template <class Bits>
  requires(__is_unsigned(Bits))
constexpr Bits bit_floor(Bits bits) {
  return bits == 0 ? 0 : Bits(1) << (std::bit_width(bits) - 1);
}

}  // namespace std
