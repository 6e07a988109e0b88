// What a card whose lanes run apart could get wrong. These hold on every device.
#include <random>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using Words = std::vector<std::uint32_t>;

Kernel metal(const char* name) {
  return load(CROSSWARP_SOURCE_DIR "/tests/ptx/kernels.metal")[name];
}

Words random_keys(std::size_t count, std::uint32_t limit) {
  std::mt19937 random(limit);
  Words keys(count);
  for (std::uint32_t& key : keys) key = random() % limit;
  return keys;
}

TEST(IndependentLanes, AWarpFunctionSeesTheLanesThatTheSourceBringsThere) {
  for (const std::uint32_t n : {128, 77}) {
    Words keys = random_keys(n, 80);
    Words got(6 * n);
    metal("members")({Array::view(got), Array::view(keys)}, {.total_threads = n, .group_size = 64});

    Words expected(6 * n);
    const auto add = [&](std::uint32_t row, auto reaches, auto term) {
      for (std::uint32_t i = 0; i < n; ++i) {
        for (std::uint32_t other = i / 32 * 32; other < n && other / 32 == i / 32; ++other) {
          if (reaches(keys[i]) && reaches(keys[other])) expected[row * n + i] += term(i, other);
        }
      }
    };
    const auto bit = [](std::uint32_t, std::uint32_t other) { return 1U << other % 32; };
    const auto stays = [](std::uint32_t key) { return key % 4 != 1 || key <= 40; };
    add(0, [](std::uint32_t key) { return key % 2 == 0 || key / 2 % 3 == 0; }, bit);
    for (std::uint32_t round = 0; round < 4; ++round) {
      add(1, [&](std::uint32_t key) { return round < key % 5 && key % 7 != round; }, bit);
    }
    add(2, [](std::uint32_t key) { return key % 4 % 3 == 0; }, bit);
    add(3, stays, bit);
    add(4, stays, [&](std::uint32_t, std::uint32_t other) { return keys[other]; });
    add(5, stays,
        [&](std::uint32_t i, std::uint32_t other) { return other < i ? keys[other] : 0; });
    EXPECT_EQ(got, expected) << n;
  }
}

TEST(IndependentLanes, ThoseThatReturnHoldUpNeitherABarrierNorALaterVote) {
  Words got(64);
  metal("leave_before_barrier")({Array::view(got), 5}, {.total_threads = 64, .group_size = 64});
  for (std::uint32_t i = 0; i < 64; ++i) EXPECT_EQ(got[i], i % 32 < 5 ? 105U : 0U) << i;
}

TEST(IndependentLanes, MetalsLanesSeeEachOthersGroupMemoryInOrder) {
  for (int launch = 0; launch < 5; ++launch) {
    Words got(64);
    metal("in_step")({Array::view(got), 32}, {.total_threads = 64, .group_size = 64});
    for (std::uint32_t i = 0; i < 64; i += 2) {
      EXPECT_EQ(got[i], 496'000 + (i % 32 + 1) * (i % 32 + 2) / 2) << i;
    }
  }
}

TEST(IndependentLanes, CudasLanesSeeEachOthersVolatileMemoryInOrder) {
  const Kernel sum = load(CROSSWARP_SOURCE_DIR "/tests/ptx/kernels.cu")["volatile_sum"];
  for (int launch = 0; launch < 5; ++launch) {
    const Array total = Array::zeros({1}, Dtype::int32);
    sum({iota<int>({64}), total}, {.total_threads = 64, .group_size = 64});
    EXPECT_EQ(values_of<int>(total)[0], 2016);
  }
}

TEST(GroupMemory, LargeArraysAndSeveralParametersDoNotOverlap) {
  Words got(5);
  metal("large_tiles")({Array::view(got), 5, 80}, {.total_threads = 5, .group_size = 5});
  EXPECT_THAT(got, testing::ElementsAre(24, 18, 12, 6, 0));
}

// Few bins get private tables; with many, lanes combine their adds only when keys repeat.
TEST(Accumulators, EachAddCountsOnceWhateverTheKeys) {
  constexpr std::uint32_t n = 5003;
  for (const auto& [bins, used] : {std::pair(7U, 7U), {20'000, 1}, {20'000, 9}, {20'000, 20'000}}) {
    Words keys = random_keys(n, used);
    Words counts(bins, 1);
    std::vector<float> sums(bins, 0.5F);
    Words expected_counts = counts;
    std::vector<float> expected_sums = sums;
    for (std::uint32_t i = 0; i < n; ++i) {
      expected_counts[keys[i]] += 1 + i % 2;
      if (i % 3 != 0) expected_sums[keys[i]] -= static_cast<float>(i % 8);
    }
    metal("count")({Array::view(counts), Array::view(sums), Array::view(keys)},
                   {.total_threads = n, .group_size = 32});
    EXPECT_EQ(counts, expected_counts) << used << " of " << bins;
    EXPECT_EQ(sums, expected_sums) << used << " of " << bins;
  }
}

}  // namespace
}  // namespace crosswarp::test
