#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "kernel_lib/kernels.hpp"

namespace crosswarp::kernel_lib {
namespace {

using testing::ElementsAre;

template <class T>
void expect_updates_add_up(const std::string& kernel, int threads, int group_size) {
  std::mt19937_64 random(4);
  std::vector<T> values(threads);
  std::vector<T> cells{0, 0, 9, 9, 0, static_cast<T>(-1), 0, 0};
  std::vector<T> expected = cells;
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>) {
      // Some bits are always set and some never, so that `and` and `or` show something.
      value = static_cast<T>((random() | 0x100) & ~std::uint64_t{0x1000});
      expected[0] = static_cast<T>(static_cast<std::uint64_t>(expected[0]) + value);
      expected[1] = static_cast<T>(static_cast<std::uint64_t>(expected[1]) - value);
      expected[5] &= value;
      expected[6] |= value;
      expected[7] ^= value;
    } else {
      value = static_cast<T>(random() % 41) - 20;
      expected[0] += value;
      expected[1] -= value;
    }
    expected[2] = std::min(expected[2], value);
    expected[3] = std::max(expected[3], value);
  }
  expected[4] = expected[0];
  load_kernels("atomics.metal")[kernel]({Array::view(values), Array::view(cells)},
                                        {.total_threads = threads, .group_size = group_size});
  EXPECT_EQ(cells, expected) << kernel;
}

TEST(Atomics, LoseNoUpdateInDeviceMemory) {
  expect_updates_add_up<std::int32_t>("in_device_memory<int>", 100003, 64);
  expect_updates_add_up<std::uint32_t>("in_device_memory<uint>", 100003, 64);
  expect_updates_add_up<std::uint64_t>("in_device_memory<ulong>", 100003, 64);
  expect_updates_add_up<float>("in_device_memory<float>", 100003, 64);
}

TEST(Atomics, LoseNoUpdateInGroupMemory) {
  expect_updates_add_up<std::int32_t>("in_group_memory<int>", 1000, 1000);
  expect_updates_add_up<std::uint32_t>("in_group_memory<uint>", 1000, 1000);
  expect_updates_add_up<float>("in_group_memory<float>", 1000, 1000);
}

TEST(Atomics, ReturnEachEarlierValueOnce) {
  constexpr std::uint32_t threads = 200001;
  std::vector<std::uint32_t> counters(2), added(threads), exchanged(threads);
  load_kernels("atomics.metal")["take_tickets"](
      {Array::view(counters), Array::view(added), Array::view(exchanged)},
      {.total_threads = threads});
  added.push_back(counters[0]);
  exchanged.push_back(counters[1]);
  std::ranges::sort(added);
  std::ranges::sort(exchanged);
  std::vector<std::uint32_t> tickets(threads + 1);
  std::iota(tickets.begin(), tickets.end(), 0);
  EXPECT_EQ(added, tickets);
  EXPECT_EQ(exchanged, tickets);
}

TEST(Atomics, CompareFloatsByTheirBits) {
  std::vector<float> cells{NAN, -0.0f, 2, 3}, expected{NAN, 0, 2, 4};
  std::vector<int> stored(4);
  load_kernels("atomics.metal")["replace"](
      {Array::view(cells), Array::view(expected), Array::view(stored)}, {.total_threads = 4});
  EXPECT_THAT(stored, ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(cells, ElementsAre(5, 0, 5, 3));
  EXPECT_THAT(expected, ElementsAre(testing::IsNan(), 0, 2, 3));
  EXPECT_TRUE(std::signbit(expected[1]));
}

TEST(Atomics, AddHalvesAndBfloats) {
  for (const auto& [kernel, dtype] :
       {std::pair("count<half>", Dtype::float16), std::pair("count<bfloat>", Dtype::bfloat16)}) {
    const Array bins = Array::zeros({50}, dtype);
    load_kernels("atomics.metal")[kernel]({bins}, {.total_threads = 50 * 250});
    const Array counts = bins.astype(Dtype::float32);
    for (const float count : counts.elements<float>()) EXPECT_EQ(count, 250) << kernel;
  }
}

TEST(Atomics, FencesPublishEarlierWrites) {
  constexpr std::uint32_t threads = 60000;
  std::vector<std::uint32_t> values(threads), finished(1), total(1);
  load_kernels("atomics.metal")["publish"](
      {Array::view(values), Array::view(finished), Array::view(total)}, {.total_threads = threads});
  EXPECT_EQ(total[0], threads / 2 * (threads - 1));
}

}  // namespace
}  // namespace crosswarp::kernel_lib
