// Arrays and launches on a card. These run on the stand-in driver, and on any real card.
#include <thread>

#include "nvidia/support.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(CardArrays, AreMadeFilledAndConvertedThere) {
  const Array numbers = iota<int>({2, 3}).to("cuda");
  EXPECT_EQ(numbers.device(), "cuda:0");
  EXPECT_EQ(numbers.to("cuda:0").data(), numbers.data());
  for (const Array& made : {numbers.copy(), numbers.astype(Dtype::float16), numbers.reshape({6})}) {
    EXPECT_EQ(made.device(), "cuda:0");
    EXPECT_THAT(fetched(made), ElementsAre(0, 1, 2, 3, 4, 5));
  }
  for (const Dtype dtype : {Dtype::int8, Dtype::bfloat16, Dtype::float32, Dtype::int64,
                            Dtype::float64, Dtype::complex64}) {
    for (const int value : {0, -1, 3}) {
      EXPECT_EQ(fetched(Array::full({37}, value, dtype, "cuda")), std::vector(37, value));
    }
  }
  EXPECT_EQ(Array::zeros({0, 3}, Dtype::int32, "cuda").copy().to("cpu").shape(), Shape({0, 3}));
  EXPECT_THAT([&] { numbers.elements<int>(); }, throws<LaunchError>("cuda:0", "to(\"cpu\")"));
}

TEST(CardArrays, TakeTheHostsValuesAsTheyWereAtTheCall) {
  // Enough small copies to go round the pinned buffer, and one large one.
  std::vector<Array> copies;
  for (int i = 0; i < 40; ++i) {
    std::vector<int> host(i == 0 ? 1 << 18 : 60'000, i + 1);
    copies.push_back(Array::view(host).to("cuda"));
    std::ranges::fill(host, -1);
  }
  for (int i = 0; i < 40; ++i) {
    EXPECT_TRUE(fetched(copies[i]) == std::vector<int>(copies[i].size(), i + 1)) << i;
  }
}

TEST(CardArrays, OfAnyStridesAreCopied) {
  const Array host = iota<int>({120});
  const Array card = host.to("cuda");
  const std::tuple<Shape, Strides, int> views[] = {{{4, 5, 6}, {1, 24, 4}, 0},
                                                   {{7}, {-3}, 100},
                                                   {{3, 4}, {0, 2}, 5},
                                                   {{2, 1, 3}, {-50, 9, 7}, 60}};
  for (const auto& [shape, strides, offset] : views) {
    EXPECT_EQ(fetched(strided(card, shape, strides, offset)),
              values_of<int>(strided(host, shape, strides, offset)));
  }
  const auto unaligned = [](const Array& array) {
    return Array::view(static_cast<char*>(array.data()) + 1, {5}, Dtype::int32,
                       {.strides = {2}, .device = std::string(array.device())});
  };
  EXPECT_EQ(fetched(unaligned(card)), values_of<int>(unaligned(host)));
}

TEST(CardArrays, AViewMustBeOfTheCardsMemory) {
  std::vector<int> host(4);
  EXPECT_THAT([&] { Array::view(host.data(), {4}, Dtype::int32, {.device = "cuda"}); },
              throws<LaunchError>("not all in the memory of cuda:0"));
}

TEST(CardArrays, TooLargeOnesAreAnErrorThatLosesNothing) {
  const Array kept = array_of({1, 2}).to("cuda");
  EXPECT_THAT([] { Array::empty({1LL << 50}, Dtype::uint8, "cuda"); },
              throws<Error>("out of memory", "1125899906842624 bytes", "cuda:0"));
  EXPECT_THAT(fetched(kept), ElementsAre(1, 2));
}

TEST(CardLaunches, ChangeArraysInPlaceInTheOrderOfTheCalls) {
  const Array sum = iota<int>({6}).to("cuda");
  metal("add")({array_of({10, 20, 30}), strided(sum, {3}, {-2}, 4), 100}, {.total_threads = 3});
  metal("add")({sum, sum, array_of({1}).to("cuda")}, {.total_threads = 6});
  EXPECT_THAT(fetched(sum), ElementsAre(261, 3, 245, 7, 229, 11));
}

TEST(CardLaunches, HostArraysThatOverlapStillDo) {
  for (const int count : {3, 500}) {
    const Array whole = iota<int>({count + 1});
    const Array shifted = strided(whole, {count}, {1}, 1);
    metal_function(R"(kernel void k(device int* a, device const int* b, device int* seen) {
                        a[2] = -7;
                        *seen = b[1];
                      })")({whole, shifted, whole}, {.total_threads = 1, .device = "cuda"});
    EXPECT_THAT(whole.elements<int>().first(4), ElementsAre(-7, 1, -7, 3));
  }
}

TEST(CardLaunches, AnInputMayChangeThroughAnAddressKeptInMemory) {
  const Array input = array_of({41}).to("cuda");
  const Array table = array_of<std::uint64_t>({reinterpret_cast<std::uintptr_t>(input.data())});
  const Array seen = Array::zeros({1}, Dtype::int32, "cuda");
  cuda_c("raise_through")({input, table.to("cuda"), seen}, {.groups = 1, .group_size = 1});
  EXPECT_THAT(fetched(seen), ElementsAre(42));
}

// No run can be sure to meet a stale cache line.
TEST(CardLaunches, ALoadThatBypassesTheCacheIsMadeEachTime) {
  EXPECT_THAT(cuda_c("read_twice").code(CodeFormat::assembly, {}, "sm_90"),
              testing::ContainsRegex("ld\\.volatile.*ld\\.volatile"));
}

TEST(CardLaunches, TooManyParametersAreRefused) {
  constexpr int count = 510;
  std::string source = "__global__ void many(int* p0";
  for (int i = 1; i < count; ++i) source += ", int* p" + std::to_string(i);
  const Kernel many = compile(source + ") {}", {.language = Language::cuda})["many"];
  const std::vector<Argument> arguments(count, Array::zeros({1}, Dtype::int32, "cuda"));
  EXPECT_THAT([&] { many(arguments, {.total_threads = 1}); },
              throws<CompileError>("'many'", "4144 bytes", "4096"));
}

TEST(CardLaunches, MayUseAllOfTheCardsGroupMemory) {
  const auto bytes = static_cast<std::int64_t>(devices().front().max_shared_bytes);
  const Array x = iota<int>({bytes / 4}).to("cuda");
  metal("reverse")({x, x.size()}, {.groups = 1, .group_size = 256, .shared_bytes = bytes});
  std::vector<int> expected(x.size());
  std::iota(expected.rbegin(), expected.rend(), 0);
  EXPECT_TRUE(fetched(x) == expected);
  EXPECT_THAT([&] { metal("reverse")({x, 1}, {.groups = 1, .shared_bytes = bytes + 1}); },
              throws<LaunchError>(std::to_string(bytes)));
  EXPECT_THAT([&] { metal("too_much")({x}, {.groups = 1}); },
              throws<CompileError>("kernels.metal:", "400000", std::to_string(bytes)));
}

TEST(CardLaunches, SumIntoFewBins) {
  std::vector<std::uint32_t> bins(20'001);
  std::vector<int> expected(7, 5);
  for (std::size_t i = 0; i < bins.size(); ++i) ++expected[bins[i] = i * i % 7];
  const Array counts = Array::full({7}, 5, Dtype::uint32, "cuda");
  metal("count")({Array::view(bins).to("cuda"), counts}, {.total_threads = bins.size()});
  EXPECT_EQ(fetched(counts), expected);
}

TEST(CardLaunches, BodyKernelsPutResultsWithTheirInputs) {
  const BodyKernel body = metal_kernel(
      {.name = "rows",
       .input_names = {"x", "scale"},
       .output_names = {"y"},
       .source = "uint i = thread_position_in_grid.x; y[i] = x[i] * scale + x_shape[0];"});
  for (const char* home : {"cpu", "cuda:0"}) {
    const Array y = body({.inputs = {strided(iota<int>({6}).to(home), {3, 2}, {1, 3}),
                                     Array::full({}, 10, Dtype::int32)},
                          .grid = 6,
                          .threadgroup = 32,
                          .output_shapes = {{7}},
                          .output_dtypes = {Dtype::int32},
                          .init_value = -1,
                          .device = "cuda"})[0];
    EXPECT_EQ(y.device(), home);
    EXPECT_THAT(fetched(y), ElementsAre(3, 33, 13, 43, 23, 53, -1));
  }
}

TEST(CardLaunches, ComeFromManyThreadsAtOnce) {
  const Kernel add = metal("add");
  const Array sum = Array::zeros({3}, Dtype::int32, "cuda");
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 50; ++i) add({array_of({1, 2, 3}), sum, 0}, {.total_threads = 3});
    });
  }
  threads.clear();
  EXPECT_THAT(fetched(sum), ElementsAre(200, 400, 600));
}

TEST(CardLaunches, ChildrenKeepTheirStreamsOrder) {
  constexpr int width = 64;
  const Array digits = Array::zeros({9, width}, Dtype::int32);
  cuda_c("spell")({digits, width}, {.groups = 9, .group_size = 1, .device = "cuda"});
  const std::span<const int> all = digits.elements<const int>();
  for (int row = 0; row < 9; ++row) {
    EXPECT_THAT(all.subspan(row * width, width / 2), Each(123));
    EXPECT_THAT(all.subspan(row * width + width / 2, width / 2), Each(row % 2 ? 123 : 0));
  }
}

}  // namespace
}  // namespace crosswarp::test
