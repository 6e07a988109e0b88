#include <cmath>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

const Module& kernels() {
  static const Module module = metal_module(R"(
    #define ID uint3 i [[thread_position_in_grid]], uint3 n [[threads_per_grid]]
    #define FLAT ((i.z * n.y + i.y) * n.x + i.x)
    kernel void visit(device int* y, ID) { y[FLAT] += 1; }
    kernel void order(device int* y, ID, uint index [[thread_index_in_threadgroup]]) {
      y[FLAT] = index * 100 + simd_sum(1);
    }
    [[max_total_threads_per_threadgroup(80)]] kernel void limited(device int* y) { y[0] = 1; }
    kernel void last(device uint* y, ID) {
      if (all(i == n - 1)) { y[0] = i.x; y[1] = i.y; y[2] = i.z; }
    }
    kernel void far(device uchar* y, constant uint& start, ID) { y[start + i.x] += 1 + i.x; }
    kernel void tally(device atomic_uint* counts, device atomic_float* sums,
                      const device uint* keys, ID) {
      atomic_fetch_add_explicit(counts + keys[i.x], 1, memory_order_relaxed);
      atomic_fetch_add_explicit(sums + keys[i.x], 0.5f, memory_order_relaxed);
    }
    kernel void add_and_read(device atomic_uint* total, const device uint* seen, device uint* y, ID) {
      atomic_fetch_add_explicit(total + i.x, 1, memory_order_relaxed);
      y[i.x] = seen[i.x];
    }
    template <class T, int N> kernel void constant_of(device T* y) { y[0] = N; })");
  return module;
}

auto launch(LaunchOptions options, std::string_view name = "visit") {
  return [name, options = std::move(options)] { kernels()[name]({iota<int>({1})}, options); };
}

TEST(Launch, RunsEachThreadOnce) {
  for (const Size3 size : {Size3(1), Size3(1000), Size3(4096), Size3(3, 700), Size3(300, 5, 7),
                           Size3(1, 1, 70'000), Size3(1, 70'000)}) {
    const std::int64_t count = size.x * size.y * size.z;
    const Array y = Array::zeros({count + 1}, Dtype::int32);
    kernels()["visit"]({y}, {.total_threads = size});
    kernels()["visit"]({y}, {.total_threads = size, .group_size = Size3(8, 2, 64)});
    EXPECT_THAT(y.elements<int>().first(count), Each(2));
    EXPECT_EQ(y.elements<int>().back(), 0);
  }
}

TEST(Launch, EdgeGroupsOrderThreadsByTheirOwnSize) {
  const std::vector<std::pair<Size3, Size3>> launches = {
      {100, 7},           {100, 33},        {2100, 1024},          {{16, 11}, {8, 8}},
      {{13, 11}, {8, 8}}, {{1, 70'000}, 1}, {{8, 7, 9}, {4, 4, 4}}};
  for (const auto& [total, group] : launches) {
    const Array y = Array::zeros({total.x * total.y * total.z}, Dtype::int32);
    kernels()["order"]({y}, {.total_threads = total, .group_size = group});
    for (std::int64_t flat = 0; flat < y.size(); ++flat) {
      const Size3 at(flat % total.x, flat / total.x % total.y, flat / total.x / total.y);
      std::int64_t index = 0;
      std::int64_t threads = 1;
      for (int axis = 0; axis < 3; ++axis) {
        index += at[axis] % group[axis] * threads;
        threads *= std::min(group[axis], total[axis] - at[axis] / group[axis] * group[axis]);
      }
      const std::int64_t lanes = std::min<std::int64_t>(32, threads - index / 32 * 32);
      ASSERT_EQ(y.elements<int>()[flat], index * 100 + lanes) << flat << " of " << y.size();
    }
  }
}

TEST(Launch, GroupsTimesGroupSizeIsTheThreadCount) {
  const Array y = Array::zeros({3}, Dtype::uint32);
  kernels()["last"]({y}, {.groups = Size3(3, 2, 5), .group_size = Size3(100, 2)});
  EXPECT_THAT(values_of(y), ElementsAre(299, 3, 4));
}

TEST(Launch, MayHaveMoreThreadsThanFitIn32Bits) {
  const Array y = Array::zeros({3}, Dtype::uint32);
  kernels()["last"]({y}, {.total_threads = Size3(UINT32_MAX, 2)});
  EXPECT_THAT(y.elements<std::uint32_t>(), ElementsAre(UINT32_MAX - 1, 1, 0));
}

TEST(Launch, ReachesBeyondTwoToThe31Elements) {
  const std::int64_t start = (1LL << 31) - 50;
  const Array y = Array::zeros({start + 4000}, Dtype::uint8);  // Only a few pages are touched.
  kernels()["far"]({y, start}, {.total_threads = 100});
  for (int i = -1; i <= 100; ++i) {
    EXPECT_EQ(y.elements<std::uint8_t>()[start + i], i < 100 ? i + 1 : 0);
  }
}

TEST(Launch, WithNoThreadsDoesNothingButStillChecksArguments) {
  const Array y = iota<int>({1});
  kernels()["visit"]({y}, {.total_threads = Size3(5, 0)});
  kernels()["visit"]({y}, {.groups = 0});
  EXPECT_THAT(values_of(y), ElementsAre(0));
  EXPECT_THAT([] { kernels()["visit"]({iota({1})}, {.groups = 0}); }, throws<LaunchError>("'y'"));
}

TEST(Launch, RefusesWrongSizes) {
  EXPECT_THAT(launch({}), throws<LaunchError>("'visit'", "total_threads", "neither"));
  EXPECT_THAT(launch({.total_threads = 1, .groups = 1}), throws<LaunchError>("both"));
  EXPECT_THAT(launch({.total_threads = -1}), throws<LaunchError>("total_threads", "(-1, 1, 1)"));
  EXPECT_THAT(launch({.total_threads = 1LL << 32}), throws<LaunchError>("4294967295"));
  EXPECT_THAT(launch({.groups = 1 << 24, .group_size = 256}), throws<LaunchError>("4294967295"));
  EXPECT_THAT(launch({.total_threads = Size3(1 << 30, 1 << 30, 1 << 30)}),
              throws<LaunchError>("in all"));
  EXPECT_THAT(launch({.groups = 1, .group_size = 0}), throws<LaunchError>("group_size", "least 1"));
  EXPECT_THAT(launch({.groups = 1, .group_size = Size3(33, 32)}),
              throws<LaunchError>("(33, 32, 1)", "1024"));
  EXPECT_THAT(launch({.groups = 1, .group_size = (1LL << 32) + 1}), throws<LaunchError>("1024"));
  EXPECT_THAT(launch({.groups = 1, .group_size = 81}, "limited"), throws<LaunchError>("80"));
  EXPECT_THAT(launch({.groups = 1, .shared_bytes = -1}), throws<LaunchError>("shared_bytes", "-1"));
  EXPECT_THAT(launch({.groups = 1, .device = "tpu"}), throws<LaunchError>("'tpu'", "cpu"));
}

TEST(Launch, TheAutomaticGroupFollowsTheKernelAndTheShape) {
  EXPECT_EQ(kernels()["visit"].launch_config(1000).group_size, Size3(256));
  EXPECT_EQ(kernels()["visit"].launch_config(1000).groups, Size3(4));
  EXPECT_EQ(kernels()["visit"].launch_config({3, 1000}).group_size, Size3(4, 64));
  EXPECT_EQ(kernels()["limited"].launch_config(1000).group_size, Size3(64));
  EXPECT_EQ(kernels()["limited"].info().max_group_size, 80U);
}

TEST(Launch, AccumulatorsAddToWhatTheBufferHeld) {
  for (const std::uint32_t count : {10, 1 << 20}) {
    const Array keys = iota<std::uint32_t>({count});
    for (std::uint32_t& key : keys.elements<std::uint32_t>()) key %= 2;
    const Array counts = array_of({1U, 2U, 3U});
    const Array sums = array_of({1.0F, 2.0F, -0.0F});
    kernels()["tally"]({counts, sums, keys}, {.total_threads = count});
    EXPECT_THAT(values_of(counts), ElementsAre(1 + count / 2, 2 + count / 2, 3));
    EXPECT_THAT(values_of(sums), ElementsAre(1 + count / 4.0F, 2 + count / 4.0F, 0));
    EXPECT_TRUE(std::signbit(values_of(sums)[2]));
  }
}

TEST(Launch, AnAccumulatorThatIsAlsoAnotherArgumentStaysShared) {
  const Array total = Array::zeros({4096}, Dtype::uint32);
  const Array y = total.copy();
  kernels()["add_and_read"]({total, total, y}, {.total_threads = 4096});
  EXPECT_THAT(values_of(y), Each(1));
}

TEST(Module, WithManyKernelsNamesTheNearestFirst) {
  std::string source;
  for (int i = 0; i < 50; ++i) source += "kernel void sum_float_" + std::to_string(i) + "() {}\n";
  const Module module = compile(source);
  EXPECT_THAT([&] { module["sum_flaot_47"]; }, throws<LaunchError>("its 50 are: sum_float_47, "));
}

TEST(Module, FindsTemplatesAndNamesWhatItHas) {
  const Array y = iota<int>({1});
  kernels()["constant_of<int, 42>"]({y}, {.total_threads = 1});
  EXPECT_THAT(values_of(y), ElementsAre(42));
  EXPECT_THAT([] { kernels()["visits"]; }, throws<LaunchError>("'visits'", "visit, "));
  EXPECT_THAT([] { kernels()[""]; }, throws<LaunchError>("no kernel ''"));
  EXPECT_THAT([] { load("/no/such.metal"); }, throws<LaunchError>("/no/such.metal", "No such"));
  EXPECT_THAT([] { load("/"); }, throws<LaunchError>("directory"));
}

TEST(Module, AKernelOutlivesItsModuleAndTheMemoryCache) {
  const Kernel kept = metal_function("kernel void kept(device int* y) { y[0] = 5; }");
  for (int i = 0; i < 70; ++i) compile("// " + std::to_string(i));
  const Array y = iota<int>({1});
  kept({y}, {.total_threads = 1});
  EXPECT_THAT(values_of(y), ElementsAre(5));
}

}  // namespace
}  // namespace crosswarp::test
