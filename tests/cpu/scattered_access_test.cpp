// Accesses whose addresses come from data.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int bins = 50;

/// Random, then in runs of every length, then mostly one bin. The last warp is not full.
std::vector<int> mixed_keys(int count) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<int> keys;
  while (std::ssize(keys) < count) {
    const auto phase = keys.size() * 3 / count;
    const int key = phase == 2 && random() % 8 != 0 ? 7 : static_cast<int>(random() % bins);
    keys.insert(keys.end(), phase == 1 ? random() % 70 : 1, key);
  }
  keys.resize(count);
  return keys;
}

Kernel statistics() {
  return metal_function(R"(
    kernel void statistics(device atomic_long* sums, device atomic_int* least,
                           device atomic_uint* most, device atomic_float* highest,
                           device const int* keys, uint i [[thread_position_in_grid]]) {
      const int value = int(i * 7919 % 1001) - 500;
      atomic_fetch_sub_explicit(sums + keys[i], value, memory_order_relaxed);
      if (i % 3 != 0) atomic_fetch_min_explicit(least + keys[i], value, memory_order_relaxed);
      atomic_fetch_max_explicit(most + keys[i], value, memory_order_relaxed);
      atomic_fetch_max_explicit(highest + keys[i], i % 5 ? value : NAN, memory_order_relaxed);
    })");
}

TEST(ScatteredAccess, LanesThatShareAnAddressAllCount) {
  // Tables are private for the second size alone.
  for (const std::int64_t size : {1 << 20, bins + 1}) {
    const std::vector<int> keys = mixed_keys(6001);
    std::vector<std::int64_t> sums(size, 1);
    std::vector<int> least(size, 9);
    std::vector<std::uint32_t> most(size, 9);
    std::vector<float> highest(size, -INFINITY);
    const Array arrays[] = {Array::copy_of(sums), Array::copy_of(least), Array::copy_of(most),
                            Array::copy_of(highest)};
    statistics()({arrays[0], arrays[1], arrays[2], arrays[3], Array::view(keys)},
                 {.total_threads = keys.size()});
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const int value = static_cast<int>(i * 7919 % 1001) - 500;
      sums[keys[i]] -= value;
      if (i % 3 != 0) least[keys[i]] = std::min(least[keys[i]], value);
      most[keys[i]] = std::max<std::uint32_t>(most[keys[i]], value);
      if (i % 5 != 0) highest[keys[i]] = std::max<float>(highest[keys[i]], value);
    }
    EXPECT_EQ(values_of<std::int64_t>(arrays[0]), sums);
    EXPECT_EQ(values_of<int>(arrays[1]), least);
    EXPECT_EQ(values_of<std::uint32_t>(arrays[2]), most);
    EXPECT_EQ(values_of<float>(arrays[3]), highest);
  }
}

TEST(CodeShape, MinimumsAndMaximumsGetPrivateTables) {
  EXPECT_THAT(statistics().code(CodeFormat::llvm), Not(HasSubstr("atomicrmw")));
}

TEST(Guards, EveryLaneOfAScatterOutOfRangeIsCounted) {
  for (const char* write : {"y[keys[i]] = 1",
                            "atomic_fetch_add_explicit("
                            "(device atomic_int*)y + keys[i], 1, memory_order_relaxed)"}) {
    const Kernel kernel = metal_function(fmt::format(
        "kernel void k(device int* y, device const int* keys, uint i [[thread_position_in_grid]]) "
        "{{ {}; }}",
        write));
    std::vector<int> keys(4096, 0);
    std::fill_n(keys.begin() + 40, 10, 2);
    std::fill_n(keys.begin() + 64, 32, -1);
    const Array memory = Array::zeros({4}, Dtype::int32);
    const auto launch = [&] {
      kernel({strided(memory, {2}, {1}, 1), Array::view(keys)}, {.total_threads = keys.size()});
    };
    EXPECT_THAT(launch, throws<KernelFault>("y[2]", "in all: 42"));
    EXPECT_THAT(values_of<int>(memory), ElementsAre(0, testing::Gt(0), 0, 0));
  }
}

Kernel lone_thread() {
  return metal_function(R"(
    kernel void count(device int* y, device const int* keys, constant int& n,
                      uint group [[threadgroup_position_in_grid]]) {
      for (int i = 0; i < n; ++i) {
        __builtin_prefetch((const void*)(y + keys[i] * 100000000L));
        y[2 * group + keys[i]] += 1;
      }
    })");
}

TEST(Guards, AnUpdateInPlaceOutOfRangeIsDropped) {
  Array memory = Array::zeros({5}, Dtype::int32);
  const auto launch = [&] {
    memory = Array::zeros({5}, Dtype::int32);
    lone_thread()({strided(memory, {3}, {1}, 1), array_of({1, 0, 1}), 3},
                  {.groups = 2, .group_size = 1});
  };
  EXPECT_THAT(launch, throws<KernelFault>("y[3]", "in all: 2"));
  EXPECT_THAT(values_of<int>(memory), ElementsAre(0, 1, 2, 1, 0));
}

TEST(CodeShape, AGroupOfOneThreadIsScalarCodeAndKeepsItsPrefetches) {
  const std::string code = lone_thread().code(CodeFormat::llvm, 1);
  EXPECT_THAT(code, Not(HasSubstr(" x i32>")));
  EXPECT_THAT(code, HasSubstr("call void @llvm.prefetch"));
}

TEST(ScatteredAccess, AGroupOfOneThreadHasOneLane) {
  const Array y = Array::zeros({4}, Dtype::uint32);
  metal_function(R"(
    kernel void alone(device atomic_uint* y, uint i [[thread_position_in_grid]]) {
      atomic_fetch_add_explicit(y, 1, memory_order_relaxed);
      atomic_fetch_add_explicit(y + 1, simd_sum(i + 1), memory_order_relaxed);
      atomic_fetch_or_explicit(y + 2, uint(ulong(simd_ballot(true))), memory_order_relaxed);
      uint own[40];
      for (uint k = 0; k < 40; ++k) own[k] = simd_prefix_inclusive_sum(k);
      atomic_fetch_add_explicit(y + 3, own[10 * i], memory_order_relaxed);
    })")({y}, {.groups = 3, .group_size = 1});
  EXPECT_THAT(values_of<int>(y), ElementsAre(3, 6, 1, 30));
}

}  // namespace
}  // namespace crosswarp::test
