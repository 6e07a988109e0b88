// A quick run of every harness, on blind mutations of its seeds. fuzzer.cpp is for long runs.
#include <gtest/gtest.h>

#include <random>

#include "fuzz/harness.hpp"

namespace crosswarp::fuzz {
namespace {

constexpr int mutations = 4000;

void mutate(std::string& input, const Inputs& seeds, std::mt19937& engine) {
  const auto below = [&](std::size_t limit) { return engine() % std::max<std::size_t>(limit, 1); };
  const std::string& other = seeds[below(seeds.size())];
  const std::string piece = other.substr(below(other.size()), 1 + below(8));
  const std::size_t at = below(input.size());
  const std::array<std::string, 6> replacements{"",
                                                piece,
                                                std::string(1, char(engine())),
                                                std::string(1, "0129"[below(4)]),
                                                std::string(1 + below(8), "\0\xff"[below(2)]),
                                                "9223372036854775807"};
  const std::string& replacement = replacements[below(replacements.size())];
  // Most formats have lengths in them, so most mutations keep the input's.
  const std::size_t replaced = below(3) != 0 ? replacement.size() : below(6);
  input.replace(at, below(30) == 0 ? input.size() : replaced, replacement);
}

class Parser : public testing::TestWithParam<Harness> {};

TEST_P(Parser, AcceptsItsSeeds) {
  for (const std::string& seed : GetParam().seeds()) {
    EXPECT_NO_THROW(GetParam().parse(seed)) << testing::PrintToString(seed.substr(0, 200));
  }
}

TEST_P(Parser, ReadsOrRefusesMutationsOfThem) {
  const Inputs seeds = GetParam().seeds();
  std::mt19937 engine(1);
  int accepted = 0;
  for (int i = 0; i < mutations; ++i) {
    std::string input = seeds[i % seeds.size()];
    for (int edits = 1 + i % 3; edits > 0; --edits) mutate(input, seeds, engine);
    ASSERT_NO_THROW(accepted += GetParam().accepts(input))
        << "mutation " << i << ": " << testing::PrintToString(input.substr(0, 400));
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, mutations);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Parser, testing::ValuesIn(harnesses()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace crosswarp::fuzz
