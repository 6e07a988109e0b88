#include <fmt/core.h>

#include <algorithm>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

// Line 1 is the body.
Kernel kernel_with(const std::string& body) {
  return metal_function(
      "kernel void k(device int* x, device int* y, constant int& n, "
      "uint2 at [[thread_position_in_grid]]) { int i = at.x;\n#line 1\n" +
      body + "}");
}

// 1, 2, ... `size`, in the middle of memory that holds other numbers.
Array surrounded(std::int64_t size) { return strided(iota<int>({size + 200}), {size}, {1}, 1); }

TEST(Guards, AReadOutOfRangeGivesZero) {
  const std::vector<std::pair<const char*, int (*)(int)>> indices{
      {"i + n", [](int i) { return i - 7; }},
      {"3 * i + n", [](int i) { return 3 * i - 7; }},
      {"i * i + n", [](int i) { return i * i - 7; }},
      {"max(i, 9) + n", [](int i) { return std::max(i, 9) - 7; }},
      {"n * 1000000", [](int) { return -7000000; }},
      {"i * 1000000", [](int i) { return i * 1000000; }}};
  for (const auto& [text, index] : indices) {
    const Array y = Array::zeros({96}, Dtype::int32);
    kernel_with(fmt::format("y[i] = x[{0}] + 100 * x[{0} + 1];", text))({surrounded(50), y, -7},
                                                                        {.total_threads = 96});
    const auto element = [](int at) { return at >= 0 && at < 50 ? at + 1 : 0; };
    for (int i = 0; i < 96; ++i) {
      const int at = index(i);
      ASSERT_EQ(y.elements<int>()[i], element(at) + 100 * element(at + 1)) << text << ' ' << i;
    }
  }
}

TEST(Guards, AReadAcrossTheEndKeepsTheBytesThatAreThere) {
  const std::array<std::uint8_t, 8> bytes{1, 2, 3, 4, 5, 6, 7, 8};
  const Array y = Array::zeros({3}, Dtype::uint32);
  metal_function(R"(
    kernel void words(device const uchar* x, device uint* y, uint i [[thread_position_in_grid]]) {
      y[i] = ((device const uint*)x)[i];
    })")({Array::view(std::span(bytes).first(6)), y}, {.total_threads = 3});
  EXPECT_THAT(values_of<std::uint32_t>(y), ElementsAre(0x04030201, 0x0605, 0));
}

TEST(Guards, AnEmptyArrayHasNothingInRange) {
  const Array y = Array::full({40}, 1, Dtype::int32);
  kernel_with("y[i] = x[i] + x[0];")({Array::view(nullptr, {0}, Dtype::int32), y, 0},
                                     {.total_threads = 40});
  EXPECT_THAT(values_of<int>(y), Each(0));
}

TEST(Guards, AWriteOutOfRangeIsDroppedAndNamed) {
  const Array memory = Array::zeros({2000}, Dtype::int32);
  const Array y = strided(memory, {1000}, {1});
  EXPECT_THAT([&] { kernel_with("y[i] = 1;")({surrounded(1), y, 0}, {.total_threads = 1024}); },
              throws<KernelFault>(":1:6: kernel 'k' wrote y[1000], but y has 1000 elements",
                                  "thread (1000, 0, 0) of (1024, 1, 1)", "in all: 24", "hint"));
  EXPECT_THAT(values_of<int>(y), Each(1));
  EXPECT_THAT(memory.elements<int>().subspan(1000), Each(0));
}

TEST(Guards, EveryKindOfWriteIsChecked) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"if (i == 5 && at.y == 2) y[n] = 1;", "y[-3], but y has 64 elements\n  in thread (5, 2, 0)"},
      {"y[i * i] = 1;", "y[64]"},
      {"y[2 * i + 1] = 1, y[2 * i + 2] = 2;", "y[64]"},
      {"atomic_fetch_add_explicit((device atomic_int*)y + 3 * i, 1, memory_order_relaxed);",
       "y[66]"},
      {"atomic_fetch_max_explicit((device atomic_int*)y + n, i, memory_order_relaxed);", "y[-3]"},
      {"threadgroup int tile[20]; tile[i] = i; y[i] = tile[-n];", "tile[20], but tile has 20"},
      {"(i % 2 ? x : y)[n * 1000] = 1;", "outside every array"}};
  for (const auto& [body, message] : cases) {
    const Kernel kernel = kernel_with(body);
    EXPECT_THAT(
        [&] {
          kernel({surrounded(64), surrounded(64), -3},
                 {.total_threads = Size3(32, 4), .group_size = Size3(32, 1)});
        },
        throws<KernelFault>(message))
        << body;
  }
}

TEST(Guards, AnInputCannotBeWrittenThroughACast) {
  const Array x = iota<int>({1});
  const Kernel kernel = metal_function(R"(
    kernel void k(device const int* x, device int* y, uint i [[thread_position_in_grid]]) {
      device int* both[2] = {(device int*)x, y};
      both[i % 2][0] = 5;
    })");
  EXPECT_THAT([&] { kernel({x, iota<int>({1})}, {.total_threads = 2}); },
              throws<KernelFault>("wrote"));
  EXPECT_THAT(values_of<int>(x), ElementsAre(0));
}

TEST(Guards, AWritePastAPrivateArrayIsAFault) {
  for (const char* body : {"int own[5] = {}; own[i % 6] = n; y[i] = own[i % 5];",
                           "int own[5]; for (int k = 0; k <= 5; ++k) own[k] = n; y[i] = own[2];",
                           "int own[5] = {}; thread int* kept[2] = {own, own + 1}; own[i % 6] = n; "
                           "y[i] = *kept[i % 2];"}) {
    const Array y = Array::zeros({64}, Dtype::int32);
    EXPECT_THAT([&] { kernel_with(body)({surrounded(1), y, 3}, {.total_threads = 64}); },
                throws<KernelFault>("wrote own[5], but own has 5 elements"))
        << body;
  }
}

TEST(Guards, AnIndexThatIsWrongByFourGibibytesDoesNotWrap) {
  for (const char* index : {"i + n", "i + (1 << 30)", "1 << 30", "x[0] * n + i * i % 7"}) {
    const Array y = Array::zeros({64}, Dtype::int32);
    const Array x = array_of({1});
    EXPECT_THAT(
        [&] {
          kernel_with(fmt::format("y[{}] = 1;", index))({x, y, 1 << 30}, {.total_threads = 64});
        },
        throws<KernelFault>("wrong by 2 GiB or more"))
        << index;
    kernel_with(fmt::format("y[i] = x[{}];", index))({x, y, 1 << 30}, {.total_threads = 64});
    EXPECT_THAT(values_of<int>(y), Each(0)) << index;
  }
}

TEST(Guards, CanBeTurnedOff) {
  const Array memory = Array::zeros({64}, Dtype::int32);
  kernel_with("y[i] = n;")({surrounded(1), strided(memory, {1}, {1}), 5},
                           {.total_threads = 64, .check = false, .guards = false});
  EXPECT_THAT(values_of<int>(memory), Each(5));
}

TEST(Guards, AWriteJustBeforeAPrivateArrayTouchesNothing) {
  for (const char* extra : {"", "thread int* kept[2] = {own, other}; kept[i % 2][0] += 0;"}) {
    const Array y = Array::zeros({64}, Dtype::int32);
    kernel_with(fmt::format(R"(
      int own[30], other[30];
      for (int k = 0; k < 30; ++k) own[k] = other[k] = 7;
      for (int k = n * i; k < 0; ++k) own[k] = 1;
      {}
      y[i] = own[i % 30] + other[i % 30] + own[i + 30];)",
                            extra))({surrounded(1), y, -8}, {.total_threads = 64});
    EXPECT_THAT(values_of<int>(y), Each(14)) << extra;
  }
}

}  // namespace
}  // namespace crosswarp::test
