// Arrays and their bindings on Apple's GPU. These run on the stand-in, and on a Mac.
#include <thread>

#include "apple/support.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(MetalArrays, AreMadeFilledAndCopiedThere) {
  const Array numbers = iota<int>({2, 3}).to("metal");
  for (const Array& made : {numbers.copy(), numbers.astype(Dtype::float16), numbers.reshape({6})}) {
    EXPECT_EQ(made.device(), "metal");
    EXPECT_THAT(fetched(made), ElementsAre(0, 1, 2, 3, 4, 5));
  }
  EXPECT_THAT(fetched(strided(numbers, {3}, {-2}, 5).copy()), ElementsAre(5, 3, 1));
  for (const Dtype dtype : {Dtype::int8, Dtype::bfloat16, Dtype::int64, Dtype::complex64}) {
    for (const int value : {3, 0, -1}) {
      EXPECT_EQ(fetched(Array::full({37}, value, dtype, "metal")), std::vector(37, value));
    }
  }
  EXPECT_EQ(Array::zeros({0, 3}, Dtype::int32, "metal").copy().to("cpu").shape(), Shape({0, 3}));
}

TEST(MetalArrays, BadOnesAreErrors) {
  std::vector<int> host(4);
  const Array there = Array::zeros({4}, Dtype::int32, "metal");
  EXPECT_THAT([&] { Array::view(host.data(), {4}, Dtype::int32, {.device = "metal"}); },
              throws<LaunchError>("not all in the memory of metal"));
  EXPECT_THAT([&] { strided(there, {4}, {-1}); }, throws<LaunchError>("not all in the memory"));
  EXPECT_THAT([] { Array::empty({1LL << 50}, Dtype::uint8, "metal"); },
              throws<Error>("out of memory", "1125899906842624 bytes", "metal"));
}

TEST(MetalLaunches, KeepTheirOrderWithCopiesAndFills) {
  const Kernel add = add_kernel();
  const Array sum = iota<int>({6}).to("metal");
  add({array_of({10, 20, 30}), strided(sum, {3}, {-2}, 4), 100}, {.total_threads = 3});
  const Array before = sum.copy();
  add({sum, sum, array_of({1}).to("metal")}, {.total_threads = 6});
  EXPECT_THAT(fetched(sum), ElementsAre(261, 3, 245, 7, 229, 11));
  EXPECT_THAT(fetched(before), ElementsAre(130, 1, 122, 3, 114, 5));
}

TEST(MetalLaunches, ReuseNoMemoryThatTheyStillNeed) {
  const Kernel add = add_kernel();
  const Array sum = Array::zeros({2000}, Dtype::int32, "metal");
  for (int i = 1; i <= 100; ++i) {
    std::vector<int> host(2000, i);
    add({Array::view(host), sum, 0}, {.total_threads = 2000, .device = "metal"});
    std::ranges::fill(host, -1);
    add({Array::full({2000}, i, Dtype::int32, "metal"), sum, 0}, {.total_threads = 2000});
  }
  EXPECT_THAT(fetched(sum), Each(100 * 101));
}

TEST(MetalLaunches, TakeHostArraysOfAnySizeAndAlignmentThatMayOverlap) {
  const Kernel add = add_kernel();
  for (const std::int64_t size : {1, 1024, 1025, 70'000}) {
    for (const std::int64_t offset : {0, 1, 4}) {
      const Array whole = iota<int>({2 * size + 8});
      std::vector<int> expected = values_of<int>(whole);
      const Array to = strided(whole, {size}, {1}, offset);
      const LaunchOptions options{.total_threads = size, .device = "metal"};
      add({strided(whole, {size}, {1}, size + 5), to, 1}, options);
      add({to, to, 0}, options);
      for (std::int64_t i = 0; i < size; ++i) {
        expected[offset + i] = 2 * (expected[offset + i] + expected[size + 5 + i] + 1);
      }
      EXPECT_TRUE(values_of<int>(whole) == expected) << size << " at " << offset;
    }
  }
}

TEST(MetalLaunches, BindConstantMemoryAtAnyOffset) {
  const Kernel pick = metal_function(R"(
    kernel void pick(constant uchar* a, const device uchar* b, device int* out) {
      out[0] = 100 * a[1] + b[1];
    })");
  for (const char* device : {"cpu", "metal"}) {
    const Array bytes = iota<std::uint8_t>({9}).to(device);
    const Array out = Array::zeros({1}, Dtype::int32);
    pick({strided(bytes, {4}, {1}, 3), bytes, out}, {.total_threads = 1, .device = "metal"});
    EXPECT_THAT(fetched(out), ElementsAre(401));
  }
}

TEST(MetalLaunches, ComeFromManyThreads) {
  const Kernel count = metal_function(R"(
    kernel void count(device int* x) { printf("%d ", ++x[0]); })");
  std::array<std::string, 3> printed;
  std::vector<std::thread> threads;
  threads.reserve(printed.size());
  for (std::string& text : printed) {
    threads.emplace_back([&] {
      const Array x = Array::zeros({1}, Dtype::int32, "metal");
      for (int i = 0; i < 5; ++i) text += printed_by(count, {x});
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(printed, Each("1 2 3 4 5 "));
}

TEST(MetalLaunches, RefuseWhatTheGpuLacks) {
  const Array x = Array::zeros({4}, Dtype::int32, "metal");
  EXPECT_THAT([&] { add_kernel()({x, x, 0}, {.total_threads = 4, .check = true}); },
              throws<LaunchError>("the checker", "only on the CPU"));
  EXPECT_THAT([] { map("x + 1", {{"x", iota<double>({3}).to("metal")}}); },
              throws<LaunchError>("float64", "float32"));
  const Kernel large = metal_function(R"(kernel void large(device int* x) {
    threadgroup int tile[8193];
    tile[x[0]] = 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[0] = tile[x[1]];
  })");
  EXPECT_THAT([&] { large({x}, {.total_threads = 1}); },
              throws<CompileError>("32772 bytes", "at most 32768"));
  const Kernel two = metal_function(
      "kernel void two(device int* x, threadgroup int* a, threadgroup int* b) { x[0] = a[0] = b[0] "
      "= 7; }");
  two({x, 16380, 16384}, {.total_threads = 1});
  EXPECT_EQ(fetched(x)[0], 7);
  EXPECT_THAT([&] { two({x, 16380, 16388}, {.total_threads = 1}); },
              throws<LaunchError>("32768 bytes in all"));
}

}  // namespace
}  // namespace crosswarp::test
