#include <array>
#include <cfenv>
#include <cmath>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

std::vector<std::uint16_t> bits_of(const Array& array) {
  const auto* bits = static_cast<const std::uint16_t*>(array.data());
  return {bits, bits + array.size()};
}

TEST(Dtype, NamesAndSizesAreThoseOfNumPy) {
  const std::vector<std::pair<std::string, std::size_t>> dtypes = {
      {"bool", 1},    {"uint8", 1},   {"uint16", 2},   {"uint32", 4},   {"uint64", 8},
      {"int8", 1},    {"int16", 2},   {"int32", 4},    {"int64", 8},    {"float16", 2},
      {"float32", 4}, {"float64", 8}, {"bfloat16", 2}, {"complex64", 8}};
  for (const auto& [name, size] : dtypes) {
    const Dtype dtype = dtype_named(name);
    EXPECT_EQ(name_of(dtype), name);
    EXPECT_EQ(size_of(dtype), size);
    EXPECT_THAT(values_of(Array::full({3}, 1, dtype)), ElementsAre(1, 1, 1)) << name;
  }
  EXPECT_THAT([] { dtype_named("float"); }, throws<LaunchError>("'float'", "float32"));
}

struct Format {
  Dtype dtype;
  int fraction_bits;
  int bias;

  std::uint16_t infinity() const { return (2 * bias + 1) << fraction_bits; }

  /// IEEE 754's definition. The bits of infinity give the next power of two.
  double value(int bits) const {
    const int exponent = bits >> fraction_bits;
    const int significand = (bits & ((1 << fraction_bits) - 1)) | (exponent > 0) << fraction_bits;
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  }
};

constexpr std::array<Format, 2> formats = {{{Dtype::float16, 10, 15}, {Dtype::bfloat16, 7, 127}}};

TEST(Conversion, EverySixteenBitFloatWidensExactly) {
  for (const Format& format : formats) {
    const Array bits = iota<std::uint16_t>({1 << 16});
    const auto wide = values_of<double>(Array::view(bits.data(), bits.shape(), format.dtype));
    for (int i = 0; i < format.infinity(); ++i) {
      ASSERT_EQ(wide[i], format.value(i));
      ASSERT_EQ(wide[i | 0x8000], -format.value(i));
    }
    EXPECT_EQ(wide[format.infinity()], INFINITY);
    EXPECT_TRUE(std::isnan(wide[format.infinity() + 1]));
    EXPECT_TRUE(std::signbit(wide[0x8000]));
  }
}

TEST(Conversion, RoundsToNearestEvenAroundEveryMidpoint) {
  for (const Format& format : formats) {
    std::vector<double> values = {INFINITY, 1e300, -1e-300};
    std::vector<std::uint16_t> expected = {format.infinity(), format.infinity(), 0x8000};
    for (int low = 0; low < format.infinity(); ++low) {
      const double middle = (format.value(low) + format.value(low + 1)) / 2;
      values.insert(values.end(),
                    {std::nextafter(middle, 0), middle, -std::nextafter(middle, INFINITY)});
      for (const int bits : {low, low + low % 2, (low + 1) | 0x8000}) expected.push_back(bits);
    }
    EXPECT_TRUE(bits_of(Array::view(values).astype(format.dtype)) == expected);
    EXPECT_TRUE(std::isnan(values_of(Array::full({}, NAN, format.dtype))[0]));
  }
}

TEST(Conversion, LargeIntegersRoundOnlyOnce) {
  const std::int64_t tie = (1LL << 62) + (1LL << 54);
  const Array rounded = array_of({tie, tie + 1, -tie - 1}).astype(Dtype::bfloat16);
  EXPECT_THAT(values_of<double>(rounded), ElementsAre(0x1p62, 0x1.02p62, -0x1.02p62));
}

TEST(Conversion, FloatsSaturateAndIntegersWrap) {
  const Array floats = array_of({NAN, -1e30F, 1e30F, -2.9F, 2.9F});
  EXPECT_THAT(values_of<int>(floats), ElementsAre(0, INT32_MIN, INT32_MAX, -2, 2));
  EXPECT_THAT(values_of<std::uint64_t>(floats), ElementsAre(0, 0, UINT64_MAX, 0, 2));
  EXPECT_THAT(values_of<std::uint8_t>(array_of({-1, 256, 7})), ElementsAre(255, 0, 7));
  EXPECT_THAT(values_of<bool>(array_of({0.0F, 0.25F, -0.0F})), ElementsAre(false, true, false));
  EXPECT_THAT(values_of(array_of({std::complex(1.5F, 2.0F)})), ElementsAre(1.5F));
}

TEST(Conversion, IgnoresTheCallersRoundingMode) {
  const Array exact = array_of({1 + 0x1p-40});
  std::fesetround(FE_UPWARD);
  const std::vector<float> rounded = values_of(exact);
  const int mode_after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(rounded, ElementsAre(1));
  EXPECT_EQ(mode_after, FE_UPWARD);
}

TEST(Array, CopiesAnyStrides) {
  const Array base = iota({6});
  EXPECT_THAT(values_of(strided(base, {3, 2}, {1, 3})), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(values_of(strided(base, {3}, {-2}, 5)), ElementsAre(5, 3, 1));
  EXPECT_THAT(values_of(strided(base, {2, 2}, {0, 1})), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(values_of(strided(base, {}, {}, 4)), ElementsAre(4));

  std::vector<float> permuted;
  for (int i = 0; i < 70; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 45; ++k) permuted.push_back(i + (2 - j) * 70 + k * 210);
    }
  }
  EXPECT_EQ(values_of(strided(iota({45, 3, 70}), {70, 3, 45}, {1, -70, 210}, 140)), permuted);
}

TEST(Array, AxesOfOneElementDoNotBreakContiguity) {
  EXPECT_TRUE(strided(iota({6}), {1, 6, 1}, {99, 1, 0}).is_row_contiguous());
  EXPECT_FALSE(strided(iota({6}), {3}, {2}).is_row_contiguous());
}

TEST(Array, ReshapeSharesContiguousElementsAndKeepsThemAlive) {
  Array array = iota({2, 3});
  const void* data = array.data();
  for (int i = 0; i < 200'000; ++i) array = array.reshape({3, 2});
  EXPECT_EQ(array.data(), data);
  EXPECT_THAT(values_of(array), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(values_of(strided(array, {2}, {3}).reshape({1, 2})), ElementsAre(0, 3));
  EXPECT_THAT([&] { array.reshape({4}); }, throws<LaunchError>("(3, 2)", "(4)"));
}

TEST(Array, ReusedMemoryIsAlignedAndZeroed) {
  for (const std::int64_t size : {3, 5000, 300'000, 5'000'000}) {
    const void* dirty = Array::full({size + 200}, 255, Dtype::uint8).data();
    const Array array = Array::zeros({size}, Dtype::uint8);
    const auto* data = static_cast<const std::uint8_t*>(array.data());
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 64, 0U);
    EXPECT_EQ(std::count(data, data + size, 0), size);
    EXPECT_TRUE(size < 300'000 || data == dirty) << "a large buffer was not reused";
  }
}

TEST(Array, RefusesImpossibleShapes) {
  float element = 0;
  EXPECT_THAT([] { Array::empty({2, -1}, Dtype::int8); }, throws<LaunchError>("(2, -1)"));
  EXPECT_THAT([] { Array::empty({1LL << 32, 1LL << 32}, Dtype::int8); },
              throws<LaunchError>("too large"));
  EXPECT_THAT([] { Array::empty({1LL << 58}, Dtype::int8); }, throws<Error>("out of memory"));
  EXPECT_THAT([] { Array::view(nullptr, {1}, Dtype::int8); }, throws<LaunchError>("null"));
  const auto view = [&](Strides strides) {
    Array::view(&element, {4, 4}, Dtype::float32, {.strides = std::move(strides)});
  };
  EXPECT_THAT([&] { view({1}); }, throws<LaunchError>("needs 2 strides"));
  EXPECT_THAT([&] { view({INT64_MIN, 1}); }, throws<LaunchError>("spans more"));
  EXPECT_EQ(Array::zeros({0, 5}, Dtype::float32).copy().size(), 0);
}

TEST(Array, ElementsAreChecked) {
  const std::vector<float> constant = {1, 2};
  EXPECT_THAT(Array::view(constant).elements<const float>(), ElementsAre(1, 2));
  EXPECT_THAT([&] { Array::view(constant).elements<float>(); }, throws<LaunchError>("read-only"));
  EXPECT_THAT([] { iota({2}).elements<int>(); }, throws<LaunchError>("float32", "int32"));
  EXPECT_THAT([] { strided(iota({4}), {2}, {2}).elements<float>(); }, throws<LaunchError>("(2)"));
}

}  // namespace
}  // namespace crosswarp::test
