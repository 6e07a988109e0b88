#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "kernel_lib/kernels.hpp"

namespace crosswarp::kernel_lib {
namespace {

using Point = std::array<double, 3>;

template <class Function>
Point each(Function function) {
  return {function(0), function(1), function(2)};
}
double dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Point combine(double p, Point a, double q, Point b) {
  return each([&](int c) { return p * a[c] + q * b[c]; });
}
Point normalized(Point a) { return combine(1 / std::sqrt(dot(a, a)), a, 0, a); }

std::vector<Point> expected_geometry(Point a, Point b) {
  const Point unit = normalized(b), gap = combine(1, a, -1, b);
  const double cosine = dot(normalized(a), unit);
  Point sorted = a;
  std::ranges::sort(sorted);
  const int greater = (a[0] > b[0]) + (a[1] > b[1]) + (a[2] > b[2]);
  return {
      {dot(a, b), std::hypot(a[0], a[1], a[2]), dot(a, a)},
      {std::sqrt(dot(gap, gap)), dot(gap, gap), std::hypot(a[0], a[1])},
      unit,
      each(
          [&](int c) { return a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3]; }),
      combine(dot(a, b) < 0 ? 1 : -1, a, 0, a),
      combine(1, a, -2 * dot(a, unit), unit),
      combine(0.5, normalized(a), -0.5 * cosine - std::sqrt(0.75 + 0.25 * cosine * cosine), unit),
      combine(0.75, a, 0.25, b),
      each([&](int c) {
        const double t = std::clamp((a[c] + 1) / 2, 0.0, 1.0);
        return 3 * t * t - 2 * t * t * t;
      }),
      each([&](int c) { return std::clamp(a[c], -0.5, 1.0); }),
      each([&](int c) { return a[c] > 0 ? b[c] : a[c]; }),
      {greater == 3 ? 1.0 : 0.0, greater > 0 ? 1.0 : 0.0, sorted[1]},
      {sorted[0], sorted[2], 0},
      {0, 0, 0}};  // Total internal reflection.
}

void expect_geometry_right(const char* kernel, double tolerance) {
  constexpr std::size_t pairs = 500;
  const std::size_t count = expected_geometry({1, 0, 0}, {1, 0, 0}).size();
  std::mt19937 random(6);
  std::vector<float> points(6 * pairs), results(3 * count * pairs);
  for (float& value : points) value = (static_cast<float>(random() % 64) - 31.5f) / 16;
  load_kernels("vector_functions.metal")[kernel]({Array::view(points), Array::view(results)},
                                                 {.total_threads = pairs});
  auto result = results.begin();
  for (std::size_t i = 0; i < pairs; ++i) {
    const float* p = &points[6 * i];
    const std::vector<Point> expected = expected_geometry({p[0], p[1], p[2]}, {p[3], p[4], p[5]});
    for (std::size_t row = 0; row < count; ++row) {
      for (const double value : expected[row]) {
        ASSERT_NEAR(*result++, value, tolerance * (1 + std::abs(value)))
            << kernel << ", row " << row;
      }
    }
  }
}

TEST(VectorFunctions, MatchTheirDefinitions) {
  expect_geometry_right("geometry<float>", 2e-6);
  expect_geometry_right("geometry<half>", 4e-3);
}

struct Packing {
  std::string format;
  std::vector<int> bits;

  bool is_signed() const { return format.starts_with("snorm"); }
  bool is_srgb(std::size_t field) const { return format.starts_with("srgb") && field < 3; }
  double scale(std::size_t field) const { return (1 << (bits[field] - is_signed())) - 1; }

  // Before rounding to a whole number.
  double encode(double x, std::size_t field) const {
    x = std::isnan(x) ? 0 : std::clamp(x, is_signed() ? -1.0 : 0.0, 1.0);
    if (is_srgb(field)) x = x < 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055;
    return x * scale(field);
  }
  double decode(int code, std::size_t field) const {
    const double x = std::max(code / scale(field), -1.0);
    if (!is_srgb(field)) return x;
    return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
  }
  // Takes the lowest field off `word`.
  int take(std::uint32_t& word, std::size_t field) const {
    const int size = 1 << bits[field], code = static_cast<int>(word % size);
    word /= size;
    return is_signed() && code >= size / 2 ? code - size : code;
  }
};

void expect_packing_right(const Packing& packing, const std::string& type, double tolerance) {
  constexpr std::size_t threads = 3000;
  std::mt19937 random(7);
  std::vector<float> values(4 * threads);
  std::vector<std::uint32_t> words(threads);
  for (float& value : values) value = (static_cast<float>(random() % 2600) - 1300) / 1024;
  for (std::uint32_t& word : words) word = random();
  values[0] = NAN;
  values[1] = INFINITY;
  std::vector<float> unpacked = values;
  std::vector<std::uint32_t> packed = words;
  const std::string from = packing.is_srgb(0) ? "unorm4x8_srgb" : packing.format;
  const CompileOptions options{
      .defines = {{"TYPE", type},
                  {"COMPONENTS", std::to_string(packing.bits.size())},
                  {"PACK", fmt::format("pack_{}_to_{}", type, packing.format)},
                  {"UNPACK", fmt::format("unpack_{}_to_{}", from, type)}}};
  load_kernels("vector_functions.metal", options)["packing"](
      {Array::view(unpacked), Array::view(packed)}, {.total_threads = threads});

  SCOPED_TRACE(packing.format + " and " + type);
  for (std::size_t i = 0; i < threads; ++i) {
    for (std::size_t field = 0; field < packing.bits.size(); ++field) {
      ASSERT_NEAR(packing.take(packed[i], field), packing.encode(values[4 * i + field], field),
                  packing.is_srgb(field) ? 0.501 : 0.5);
      ASSERT_NEAR(unpacked[4 * i + field], packing.decode(packing.take(words[i], field), field),
                  tolerance);
    }
  }
}

TEST(VectorFunctions, PackAndUnpackEveryFormat) {
  const Packing packings[] = {{"unorm4x8", {8, 8, 8, 8}},      {"snorm4x8", {8, 8, 8, 8}},
                              {"srgb_unorm4x8", {8, 8, 8, 8}}, {"unorm2x16", {16, 16}},
                              {"snorm2x16", {16, 16}},         {"unorm10a2", {10, 10, 10, 2}},
                              {"snorm10a2", {10, 10, 10, 2}},  {"unorm565", {5, 6, 5}}};
  for (const Packing& packing : packings) {
    expect_packing_right(packing, "float", 5e-7);
    expect_packing_right(packing, "half", 2.5e-4);
  }
}

}  // namespace
}  // namespace crosswarp::kernel_lib
