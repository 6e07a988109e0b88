#pragma once

#include <cstdint>

namespace crosswarp {

constexpr std::uint64_t ceil_div(std::uint64_t count, std::uint64_t step) {
  return (count + step - 1) / step;
}

constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t step) {
  return ceil_div(count, step) * step;
}

constexpr std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

}  // namespace crosswarp
