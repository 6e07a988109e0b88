#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernel_lib/kernels.hpp"
#include "kernel_lib/number_type.hpp"

namespace crosswarp::kernel_lib {
namespace {

struct Operands {
  Wide x, y, z;
  int offset, bits;
};

std::vector<std::pair<const char*, Wide>> expected_results(NumberType type, Operands operands) {
  const auto [x, y, z, offset, bits] = operands;
  const auto saturated = [&](Wide value) {
    return std::clamp(value, type.lowest(), type.highest());
  };
  // A product of two ulongs needs all 128 bits.
  const auto product = static_cast<unsigned __int128>(x) * static_cast<unsigned __int128>(y);
  const auto high = static_cast<Wide>(product >> type.bits);
  const bool is_huge = !type.is_signed && high != 0;
  const Wide short_product = x % 4096 * (y % 4096);

  Wide ones = 0, reversed = 0, rotated = 0, extracted = 0, inserted = 0;
  int leading = type.bits, trailing = type.bits;
  for (int at = 0; at < type.bits; ++at) {
    const Wide bit = x >> at & 1;
    ones += bit;
    if (bit != 0) leading = type.bits - 1 - at;
    if (bit != 0) trailing = std::min(trailing, at);
    reversed |= bit << (type.bits - 1 - at);
    rotated |= bit << ((at + y) & (type.bits - 1));
    const bool in_field = at >= offset && at < offset + bits;
    if (in_field) extracted |= bit << (at - offset);
    inserted |= (in_field ? y >> (at - offset) & 1 : bit) << at;
  }
  if (bits > 0) extracted = NumberType{"", bits, type.is_signed}.widen(extracted);

  return {{"abs", x < 0 ? -x : x},
          {"absdiff", x < y ? y - x : x - y},
          {"addsat", saturated(x + y)},
          {"subsat", saturated(x - y)},
          {"hadd", (x + y) >> 1},
          {"rhadd", (x + y + 1) >> 1},
          {"mulhi", high},
          {"madhi", high + z},
          {"madsat", is_huge ? type.highest() : saturated(x * y + z)},
          {"mul24", short_product},
          {"mad24", short_product + z},
          {"min", std::min(x, y)},
          {"max", std::max(x, y)},
          {"min3", std::min({x, y, z})},
          {"max3", std::max({x, y, z})},
          {"median3", x + y + z - std::min({x, y, z}) - std::max({x, y, z})},
          {"clamp", std::clamp(x, std::min(y, z), std::max(y, z))},
          {"clz", leading},
          {"ctz", trailing},
          {"popcount", ones},
          {"reverse_bits", reversed},
          {"rotate", rotated},
          {"extract_bits", extracted},
          {"insert_bits", inserted},
          {"addsat of vectors", saturated(z + x)}};
}

std::vector<Operands> make_operands(NumberType type) {
  std::mt19937_64 random(3);
  const auto number = [&] {
    const Wide edges[] = {0, 1, -1, type.lowest(), type.highest()};
    if (random() % 3 == 0) return type.widen(edges[random() % std::size(edges)]);
    return type.widen(random()) >> random() % type.bits;
  };
  std::vector<Operands> all(5000);
  for (Operands& operands : all) {
    const int bits = static_cast<int>(random() % (type.bits + 1));
    const int offset = static_cast<int>(random() % (type.bits - bits + 1));
    operands = {number(), number(), number(), offset, bits};
  }
  return all;
}

void expect_functions_right(NumberType type) {
  const std::vector<Operands> all = make_operands(type);
  std::vector<std::int64_t> flat;
  for (const auto& [x, y, z, offset, bits] : all) {
    flat.insert(flat.end(), {type.wrap(x), type.wrap(y), type.wrap(z), offset, bits});
  }
  std::vector<std::int64_t> results(all.size() * expected_results(type, all[0]).size());
  load_kernels("integer.metal")[fmt::format("all_functions<{}>", type.name)](
      {Array::view(flat), Array::view(results)}, {.total_threads = all.size()});

  auto result = results.begin();
  for (const Operands& o : all) {
    for (const auto& [name, expected] : expected_results(type, o)) {
      ASSERT_EQ(*result++, type.wrap(expected))
          << fmt::format("{} of {} {}, {}, {}; offset {}, bits {}", name, type.name, o.x, o.y, o.z,
                         o.offset, o.bits);
    }
  }
}

TEST(IntegerFunctions, MatchWideArithmetic) {
  for (const NumberType type : integer_types) expect_functions_right(type);
}

}  // namespace
}  // namespace crosswarp::kernel_lib
