#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "kernel_lib/float_format.hpp"
#include "kernel_lib/kernels.hpp"
#include "support/kernels.hpp"

namespace crosswarp::kernel_lib {
namespace {

using Limits = std::numeric_limits<float>;
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double pi = std::numbers::pi;

struct Samples {
  std::vector<float> x, y;
  std::uint32_t floats = 0;

  void add(float first, float second) {
    x.push_back(first);
    y.push_back(second);
  }
  const FloatFormat& format(std::size_t index) const {
    return index < floats ? float32 : index < floats + 0x10000 ? float16 : bfloat16;
  }
};

void add_special_pairs(Samples& samples) {
  std::vector<float> special;
  for (const float size :
       {0.0f, Limits::denorm_min(), Limits::min(), 0.25f, 0.49999997f, 0.5f, 0.99999994f, 1.0f,
        1.0000001f, 1.5f, 2.0f, 2.5f, 3.0f, 5.0f, 10.0f, 45.0f, 88.72283f, 88.72284f, 89.4f, 103.9f,
        128.0f, 149.0f, 0x1p18f, 0x1.000002p18f, 8388609.0f, 16777215.0f,
        // The float nearest to a multiple of pi/2, and the two hardest to round for rsqrt.
        0x1.f37c8ap95f, 0x1.13e07p1f, 0x1.7431c6p1f, Limits::max(), Limits::infinity(),
        Limits::quiet_NaN()}) {
    special.insert(special.end(), {size, -size});
  }
  for (const float x : special) {
    for (const float y : special) samples.add(x, y);
  }
}

Samples make_samples() {
  Samples samples;
  add_special_pairs(samples);
  std::mt19937 random(1);
  const auto between = [&](float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(random);
  };
  // Signalling NaNs are left out: C does not say what fmin and pow make of them.
  const auto quiet = [](std::uint32_t bits) {
    return std::isnan(std::bit_cast<float>(bits)) ? Limits::quiet_NaN()
                                                  : std::bit_cast<float>(bits);
  };
  for (int step = 1; step <= 20000; ++step) {
    samples.add(quiet(step * 214748U), quiet(random()));
    samples.add(between(-2, 2), between(-2, 2));
    samples.add(between(-160, 160), std::round(between(-20, 20)));
    samples.add(static_cast<float>(step * step % 400000 * pi / 2), between(-100, 100));
    // Powers that reach both ends of the range.
    const float base = between(0.5f, 2);
    samples.add(base, between(-150, 128) / std::log2(base));
  }
  samples.floats = samples.x.size();
  for (const FloatFormat& format : {float16, bfloat16}) {
    const std::vector<float> values = format.all_values();
    for (const float x : values) samples.add(x, values[random() % values.size()]);
  }
  return samples;
}

double sinpi(double x) {
  const double turn = std::remainder(x, 2);
  if (turn == std::rint(turn)) return std::copysign(0.0, x);
  return std::sin(pi * (std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}
double cospi(double x) { return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2)))); }

// Keeps a finite result that is beyond a double's range apart from an exact 0 or infinity.
double unbounded(double result, bool is_finite) {
  if (!is_finite || std::isnan(result)) return result;
  return std::copysign(std::clamp(std::abs(result), 1e-300, 1e300), result);
}
double power(double x, double y) {
  return unbounded(std::pow(x, y), x != 0 && std::isfinite(x) && std::isfinite(y));
}
double powr(double x, double y) {
  return std::isnan(y * std::log(x)) ? nan : power(std::abs(x), y);
}
double fract(double x, const FloatFormat& format) {
  return std::isinf(x) ? std::copysign(0.0, x) : std::min(x - std::floor(x), 1 - format.ulp(0.5));
}
double next_after(double x, double y, const FloatFormat& format) {
  if (std::isunordered(x, y)) return nan;
  if (x == y) return y;
  if (std::isinf(x)) x = std::copysign(std::ldexp(1.0, format.max_exponent + 1), x);
  const double next = x + std::copysign(format.ulp(std::nextafter(x, y)), y - x);
  return next == 0 ? std::copysign(0.0, x) : next;
}
std::pair<double, int> split(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return {fraction, std::isfinite(x) ? exponent : 0};
}
bool is_subnormal(double x) { return x != 0 && std::abs(x) < 1.001 * Limits::min(); }

using Formula = double (*)(double x, double y, const FloatFormat& format);
#define OF(...)                                            \
  []([[maybe_unused]] double x, [[maybe_unused]] double y, \
     [[maybe_unused]] const FloatFormat& format) -> double { return __VA_ARGS__; }

struct Function {
  const char* expression;
  Formula exact;
  Formula bound;  // In ulp of a float. `anything` where no result is promised.
};

constexpr double anything = std::numeric_limits<double>::infinity();

// The bounds are those of docs/maths.md.
constexpr Function precise_functions[] = {
    {"precise::exp(x)", OF(std::exp(x)), OF(2)},
    {"precise::exp2(x)", OF(std::exp2(x)), OF(x == std::rint(x) && x > -150 ? 0 : 1)},
    {"precise::exp10(x)", OF(std::pow(10, x)), OF(1.5)},
    {"precise::log(x)", OF(std::log(x)), OF(1.5)},
    {"precise::log2(x)", OF(std::log2(x)), OF(split(x).first == 0.5 ? 0 : 2.5)},
    {"precise::log10(x)", OF(std::log10(x)), OF(2.5)},
    {"precise::pow(x, y)", OF(power(x, y)), OF(std::abs(y * std::log2(x)) < 8 ? 2 : 4)},
    {"precise::powr(x, y)", OF(powr(x, y)), OF(4)},
    {"precise::sin(x)", OF(std::sin(x)), OF(2)},
    {"precise::cos(x)", OF(std::cos(x)), OF(x == 0 ? 0 : 2)},
    {"precise::tan(x)", OF(std::tan(x)), OF(3.5)},
    {"sincos_sine(x)", OF(std::sin(x)), OF(2)},
    {"sincos_cosine(x)", OF(std::cos(x)), OF(2)},
    {"precise::sinpi(x)", OF(sinpi(x)), OF(2 * x == std::rint(2 * x) ? 0 : 2)},
    {"precise::cospi(x)", OF(cospi(x)), OF(2 * x == std::rint(2 * x) ? 0 : 2)},
    {"precise::tanpi(x)", OF(sinpi(x) / cospi(x)), OF(4)},
    {"precise::asin(x)", OF(std::asin(x)), OF(2.5)},
    {"precise::acos(x)", OF(std::acos(x)), OF(1.5)},
    {"precise::atan(x)", OF(std::atan(x)), OF(2)},
    {"precise::atan2(x, y)", OF(std::atan2(x, y)), OF(3)},
    {"precise::sinh(x)", OF(std::sinh(x)), OF(2.5)},
    {"precise::cosh(x)", OF(std::cosh(x)), OF(2.5)},
    {"precise::tanh(x)", OF(std::abs(x) >= 10 ? std::copysign(1, x) : std::tanh(x)),
     OF(std::abs(x) >= 10 ? 0 : 3)},
    {"precise::asinh(x)", OF(std::asinh(x)), OF(3)},
    {"precise::acosh(x)", OF(std::acosh(x)), OF(3)},
    {"precise::atanh(x)", OF(std::atanh(x)), OF(3)},
    {"precise::sqrt(x)", OF(std::sqrt(x)), OF(0.5)},
    {"precise::rsqrt(x)", OF(1 / std::sqrt(x)), OF(0.5)},
    {"precise::divide(x, y)", OF(x / y), OF(0.5)},
    {"precise::fmod(x, y)", OF(std::fmod(x, y)), OF(0)},
    {"precise::round(x)", OF(std::round(x)), OF(0)},
};

// fmin and fmax may give either zero.
constexpr Formula exact_but_for_zeros = OF(x == 0 && y == 0 ? anything : 0);

constexpr Function simple_functions[] = {
    {"floor(x)", OF(std::floor(x)), OF(0)},
    {"ceil(x)", OF(std::ceil(x)), OF(0)},
    {"trunc(x)", OF(std::trunc(x)), OF(0)},
    {"rint(x)", OF(std::rint(x)), OF(0)},
    {"fabs(x)", OF(std::abs(x)), OF(0)},
    {"abs(x)", OF(std::abs(x)), OF(0)},
    {"copysign(x, y)", OF(std::copysign(x, y)), OF(0)},
    {"fdim(x, y)", OF(std::fdim(x, y)), OF(0.5)},
    {"fma(x, y, -x)", OF(std::fma(x, y, -x)), OF(0.5)},
    {"fmin(x, y)", OF(std::fmin(x, y)), exact_but_for_zeros},
    {"max(x, y)", OF(std::fmax(x, y)), exact_but_for_zeros},
    {"fract(vec<T, 2>(x)).y", OF(fract(x, format)), OF(0.5)},
    {"nextafter(x, y)", OF(next_after(x, y, format)), OF(0)},
    {"ldexp(x, int(y))",
     OF(unbounded(std::ldexp(x, std::isnan(y) ? 0 : static_cast<int>(std::clamp(y, -1e9, 1e9))),
                  x != 0 && std::isfinite(x))),
     OF(0.5)},
    {"clamp(ilogb(x), -200, 200)",
     OF(std::isnan(x) ? -200 : std::clamp(std::logb(x), -200.0, 200.0)), OF(0)},
    {"frexp_fraction(x)", OF(split(x).first), OF(0)},
    {"frexp_exponent(x)", OF(split(x).second), OF(0)},
    {"modf_fraction(x)", OF(std::modf(x, &y)), OF(0)},
    {"modf_whole(x)", OF(std::trunc(x)), OF(0)},
    {"sign(x)",
     OF(std::isnan(x) ? 0
        : x == 0      ? x
                      : std::copysign(1, x)),
     OF(0)},
    {"step(x, y)", OF(y < x ? 0 : 1), OF(0)},
    {"saturate(x)", OF(std::fmin(std::fmax(x, 0), 1)), OF(x == 0 ? anything : 0)},
    {"isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * signbit(x) + 16 * isnormal(x) + "
     "32 * isordered(x, y) + 64 * isunordered(x, y)",
     OF(std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(x) + 8 * std::signbit(x) +
        16 * (std::isfinite(x) && std::abs(x) >= std::ldexp(1.0, 1 - format.max_exponent)) +
        (std::isunordered(x, y) ? 64 : 32)),
     OF(0)},
};

constexpr Formula fast_power_bound =
    OF(is_subnormal(x) || is_subnormal(power(x, y))
           ? anything
           : 3 + 3 * std::fmin(std::abs(y * std::log2(std::abs(x))), 128));

constexpr Function fast_functions[] = {
    {"fast::exp(x)", OF(std::exp(x)),
     OF(is_subnormal(std::exp(x)) ? 0x1p24 : 3 + std::floor(2 * std::fmin(std::abs(x), 89)))},
    {"fast::exp2(x)", OF(std::exp2(x)), OF(x < -126 ? 0x1p23 : 3)},
    {"fast::log(x)", OF(std::log(x)), OF(is_subnormal(x) ? anything : 1.5)},
    {"fast::log2(x)", OF(std::log2(x)), OF(is_subnormal(x) ? anything : 2.5)},
    {"fast::log10(x)", OF(std::log10(x)), OF(is_subnormal(x) ? anything : 2.5)},
    {"fast::pow(x, y)", OF(power(x, y)), fast_power_bound},
    {"fast::powr(x, y)", OF(powr(x, y)), fast_power_bound},
    {"fast::rsqrt(x)", OF(1 / std::sqrt(x)), OF(test::on_cpu() ? 1.5 : 2)},
    {"fast::sin(x)", OF(std::sin(x)), OF(std::abs(x) > 0x1p18 ? anything : 2)},
    {"fast::cos(x)", OF(std::cos(x)), OF(std::abs(x) > 0x1p18 ? anything : 2)},
    {"fast::tan(x)", OF(std::tan(x)), OF(std::abs(x) > 0x1p18 ? anything : 3.5)},
    {"fabs(fast::sin(x)) <= 1", OF(std::isfinite(x)), OF(0)},
};

const Samples& samples() {
  static const Samples made = make_samples();
  return made;
}

std::vector<float> evaluate(const char* expression, MathMode mode) {
  std::vector<float> results(samples().x.size());
  load_kernels("maths.metal",
               {.defines = {{"EXPRESSION", expression}}, .math_mode = mode})["evaluate"](
      {Array::view(samples().x), Array::view(samples().y), Array::view(results), samples().floats},
      {.total_threads = results.size()});
  return results;
}

void expect_within_bounds(std::span<const Function> functions, MathMode mode) {
  for (const Function& function : functions) {
    const std::vector<float> results = evaluate(function.expression, mode);
    int failures = 0;
    for (std::size_t i = 0; i < results.size() && failures < 3; ++i) {
      const FloatFormat& format = samples().format(i);
      const double x = samples().x[i], y = samples().y[i];
      const double exact = function.exact(x, y, format);
      double bound = function.bound(x, y, format);
      // A narrower type rounds the float result once more.
      if (&format != &float32) bound = 0.5 + bound * float32.ulp(exact) / format.ulp(exact);
      const double error = format.error(results[i], exact);
      if (error <= bound) continue;
      ++failures;
      ADD_FAILURE() << fmt::format("{} as {}, x={:a}, y={:a}: got {}, not {}; {} ulp against {}",
                                   function.expression, format.name, x, y, results[i], exact, error,
                                   bound);
    }
  }
}

TEST(Maths, PreciseFunctionsMeetTheirBounds) {
  expect_within_bounds(precise_functions, MathMode::safe);
}

TEST(Maths, PreciseFunctionsStayPreciseInFastMode) {
  expect_within_bounds(precise_functions, MathMode::fast);
}

TEST(Maths, SimpleFunctionsAreExactOrCorrectlyRounded) {
  expect_within_bounds(simple_functions, MathMode::safe);
}

TEST(Maths, FastFunctionsMeetTheirBounds) { expect_within_bounds(fast_functions, MathMode::fast); }

TEST(Maths, TheModeChoosesTheUnqualifiedFunction) {
  const char* is_subnormal_kept = "as_type<uint>(exp(x - 100.0f)) != 0";
  EXPECT_EQ(evaluate(is_subnormal_kept, MathMode::safe)[0], 1);
  EXPECT_EQ(evaluate(is_subnormal_kept, MathMode::relaxed)[0], 0);
}

}  // namespace
}  // namespace crosswarp::kernel_lib
