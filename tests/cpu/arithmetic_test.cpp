#include <climits>
#include <cmath>
#include <limits>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

// `expression` of a and b, for every pair: with lanes that differ, and with lanes that agree.
template <class Out, class In, class Reference>
void expect_for_all_pairs(const char* in, const char* out, const char* expression,
                          const std::vector<In>& values, Reference reference) {
  const std::size_t n = values.size();
  const Module module = metal_module(
      R"(
    Out apply(In a, In b) { return EXPRESSION; }
    kernel void varying(device const In* x, device Out* y, constant uint& n,
                        uint i [[thread_position_in_grid]]) {
      y[i] = apply(x[i / n], x[i % n]);
    }
    kernel void uniform(device const In* x, device Out* y, constant uint& n,
                        uint i [[threadgroup_position_in_grid]]) {
      y[i] = apply(x[i / n], x[i % n]);
    })",
      {.defines = {{"In", in}, {"Out", out}, {"EXPRESSION", expression}}});
  for (const std::string& name : module.kernel_names()) {
    std::vector<Out> y(n * n);
    module[name]({Array::view(values), Array::view(y), n},
                 {.total_threads = n * n, .group_size = name == "uniform" ? 1 : 32});
    for (std::size_t i = 0; i < y.size(); ++i) {
      ASSERT_EQ(y[i], reference(values[i / n], values[i % n]))
          << name << ' ' << in << ' ' << expression << " of " << +values[i / n] << ", "
          << +values[i % n];
    }
  }
}

template <class T>
void expect_division(const char* type) {
  constexpr T low = std::numeric_limits<T>::min();
  constexpr T high = std::numeric_limits<T>::max();
  const std::vector<T> values{0, 1, 2, 3, 7, 100, T(-1), T(-7), low, T(low + 1), high, T(high - 1)};
  // The value of x / 0 is unspecified, but it must be computed and must not trap.
  expect_for_all_pairs<T>(
      type, type, "(a / b) * (b != 0) + 3 * (a % b) * (b != 0)", values,
      [](__int128_t a, __int128_t b) { return T(b ? a / b + 3 * (a % b) : 0); });
}

TEST(Arithmetic, DivisionIsExactAndNeverTraps) {
  expect_division<std::int8_t>("char");
  expect_division<std::uint16_t>("ushort");
  expect_division<std::int32_t>("int");
  expect_division<std::uint32_t>("uint");
  expect_division<std::int64_t>("long");
  expect_division<std::uint64_t>("ulong");
}

TEST(Arithmetic, ShiftCountsAreTakenModuloTheWidth) {
  expect_for_all_pairs<int>("int", "int", "(a << b) ^ (a >> b)",
                            std::vector{0, 1, 5, 31, 32, 33, 100, -1, INT_MIN},
                            [](int a, int b) { return (a << (b & 31)) ^ (a >> (b & 31)); });
}

template <class T>
void expect_saturation(const char* type) {
  const std::vector<float> values{0.0F,  -0.9F,   1.9F,    -129.5F,  255.5F,    65536.0F, 0x1p31F,
                                  -3e9F, 0x1p32F, 0x1p63F, INFINITY, -INFINITY, NAN,      3e9F};
  expect_for_all_pairs<T>("float", type, "Out(a)", values, [](long double a, float) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(a) ? T{0} : T(std::clamp<long double>(a, Limits::min(), Limits::max()));
  });
}

TEST(Arithmetic, FloatsSaturateToIntegersAndNanIsZero) {
  expect_saturation<std::uint8_t>("uchar");
  expect_saturation<std::int16_t>("short");
  expect_saturation<std::int32_t>("int");
  expect_saturation<std::uint32_t>("uint");
  expect_saturation<std::int64_t>("long");
  expect_saturation<std::uint64_t>("ulong");
}

// To nearest, ties to even, for a number in the normal range.
float rounded(double value, int precision) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return static_cast<float>(
      std::ldexp(std::nearbyint(std::ldexp(fraction, precision)), exponent - precision));
}

TEST(Arithmetic, HalfAndBfloatRoundToNearestEvenAtEachStep) {
  const std::vector<float> values{1.0F,           1.00390625F, 1.01171875F, 1.00048828125F,
                                  1.00146484375F, -3.14159F,   100.7F,      0.1F};
  for (const auto& [expression, precision] : {std::pair("float(half(a) / half(b) + half(b))", 11),
                                              {"float(bfloat(a) / bfloat(b) + bfloat(b))", 8}}) {
    expect_for_all_pairs<float>(
        "float", "float", expression, values, [p = precision](float a, float b) {
          return rounded(double{rounded(double{rounded(a, p)} / rounded(b, p), p)} + rounded(b, p),
                         p);
        });
  }
}

TEST(Arithmetic, ConstantsAreFoldedInLittleEndianOrder) {
  const Array out = Array::zeros({2}, Dtype::int32);
  metal_function(R"(
    constant half2 pair = as_type<half2>(0x40003c00);
    kernel void k(device int* out) {
      out[0] = as_type<uchar4>(0x01020304).x;
      out[1] = int(pair.x);
    })")({out}, {.total_threads = 1});
  EXPECT_THAT(values_of<int>(out), testing::ElementsAre(4, 1));
}

TEST(Arithmetic, OverflowTestsThatLlvmRecognisesStillWork) {
  expect_for_all_pairs<unsigned>(
      "uint", "uint", "a != 0 && a * b / a != b", std::vector{0U, 3U, 65535U, 65536U, UINT_MAX},
      [](std::uint64_t a, std::uint64_t b) { return unsigned{a * b > UINT_MAX}; });
}

// A loop calls the host now and then, in case the launch is to be stopped.
TEST(Arithmetic, EveryLaneKeepsItsValuesThroughALongLoop) {
  constexpr std::uint32_t turns = 100'000;
  const Array x = iota<std::uint32_t>({32});
  metal_function(R"(
    kernel void mix(device uint* x, constant uint& turns, uint i [[thread_position_in_grid]]) {
      uint value = x[i];
      for (uint turn = 0; turn < turns; ++turn) value = value * 5 + turn;
      x[i] = value;
    })")({x, turns}, {.total_threads = 32, .device = "cpu"});
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    std::uint32_t value = lane;
    for (std::uint32_t turn = 0; turn < turns; ++turn) value = value * 5 + turn;
    EXPECT_EQ(x.elements<std::uint32_t>()[lane], value) << lane;
  }
}

}  // namespace
}  // namespace crosswarp::test
