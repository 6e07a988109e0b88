#include <cfenv>

#include "cuda_lib/kernels.hpp"
#include "cuda_lib/real_numbers.hpp"

namespace crosswarp::cuda_lib {
namespace {

struct Mode {
  const char* suffix;
  int host;
};
constexpr Mode modes[] = {
    {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rd", FE_DOWNWARD}, {"ru", FE_UPWARD}};

using Formula = double (*)(double x, double y);
#define OF(...) \
  []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return __VA_ARGS__; }

/// The host's processor computes the formula, in the same rounding mode.
struct Row {
  std::string expression;
  Formula formula;
  int host_mode = FE_TONEAREST;
};

// `#` in an expression stands for the mode's suffix.
std::vector<Row> in_each_mode(const std::vector<Row>& patterns) {
  std::vector<Row> rows;
  for (const Mode& mode : modes) {
    for (Row row : patterns) {
      row.expression.replace(row.expression.find('#'), 1, mode.suffix);
      row.host_mode = mode.host;
      rows.push_back(row);
    }
  }
  return rows;
}

template <class Real>
void expect_exactly(const std::vector<Row>& rows, const Samples<Real>& samples,
                    std::map<std::string, std::string> defines = {}) {
  defines["REAL"] = sizeof(Real) == 4 ? "float" : "double";
  check_expressions<double>(
      "reals.cu", rows, samples.x, samples.y,
      [&](const Row& row, std::size_t i, double got) {
        std::fesetround(row.host_mode);
        const double expected = row.formula(samples.x[i], samples.y[i]);
        std::fesetround(FE_TONEAREST);
        return error_in_ulp(got, expected) == 0 ? "" : fmt::format("expected {}", expected);
      },
      {.defines = std::move(defines)});
}

float single(double x) { return static_cast<float>(x); }

template <class Integer>
double to_integer(double x) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = std::clamp<double>(std::nearbyint(x), Limits::min(), Limits::max());
  return std::isnan(x) || whole == 0 ? 0 : whole;
}

// The kernel's `bits`: an integer of any length.
long long bits_of(double x, double y) {
  return std::bit_cast<long long>(x) >> (std::bit_cast<long long>(y) & 63);
}

TEST(CudaRounding, FloatArithmeticRoundsAsNamed) {
  std::vector<Row> rows = in_each_mode({
      {"__fadd_#(x, y)", OF(single(x) + single(y))},
      {"__fsub_#(x, y)", OF(single(x) - single(y))},
      {"__fmul_#(x, y)", OF(single(x) * single(y))},
      {"__fdiv_#(x, y)", OF(single(x) / single(y))},
      {"__fsqrt_#(x)", OF(std::sqrt(single(x)))},
      {"__fmaf_#(x, y, -x)", OF(std::fma(single(x), single(y), -single(x)))},
      {"__float2int_#(x)", OF(to_integer<int>(x))},
  });
  // Fused, this would be the product's rounding error.
  rows.push_back({"__fmul_rn(x, y) - __fmul_rn(y, x)", OF(std::isfinite(single(x * y)) ? 0 : NAN)});
  rows.push_back({"nextafterf(x, y)", OF(std::nextafter(single(x), single(y)))});
  expect_exactly(rows, make_samples<float>(500));
}

TEST(CudaRounding, DoubleArithmeticAndConversionsRoundAsNamed) {
  std::vector<Row> rows = in_each_mode({
      {"__dadd_#(x, y)", OF(x + y)},
      {"__dmul_#(x, y)", OF(x * y)},
      {"__drcp_#(x)", OF(1 / x)},
      {"__dsqrt_#(x)", OF(std::sqrt(x))},
      {"__double2float_#(x)", OF(single(x))},
      {"__double2uint_#(x)", OF(to_integer<unsigned>(x))},
      {"__int2float_#(bits)", OF(static_cast<float>(static_cast<int>(bits_of(x, y))))},
      {"__ull2float_#(bits)", OF(static_cast<float>(static_cast<std::uint64_t>(bits_of(x, y))))},
      {"__ll2double_#(bits)", OF(static_cast<double>(bits_of(x, y)))},
  });
  rows.push_back({"nextafter(x, y)", OF(std::nextafter(x, y))});
  rows.push_back({"__hiloint2double(__double2hiint(x), __double2loint(x))", OF(x)});
  expect_exactly(rows, make_samples<double>(500));
}

// Rounds in the host's mode to a format of this many digits and this greatest exponent.
template <int Digits, int Highest>
double narrow(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  const int unit = std::max(std::ilogb(x), 1 - Highest) - (Digits - 1);
  const auto rounded =
      static_cast<double>(std::ldexp(std::nearbyint(std::ldexp(Exact{x}, -unit)), unit));
  const double largest = std::ldexp((1 << Digits) - 1, Highest + 1 - Digits);
  if (std::abs(rounded) <= largest) return rounded;
  const bool stays_finite = std::abs(std::nearbyint(std::copysign(0.75, x))) == 0;
  return std::copysign(stays_finite ? largest : INFINITY, x);
}

// `@` in an expression stands for the type's part of a name.
std::vector<Row> for_type(std::vector<Row> rows, const std::string& name) {
  for (Row& row : rows) {
    const std::size_t at = row.expression.find('@');
    if (at != std::string::npos) row.expression.replace(at, 1, name);
  }
  return rows;
}

template <double (*Round)(double)>
void expect_conversions(const std::string& name, const std::string& type) {
  std::vector<Row> rows = in_each_mode({
      {"__float2@_#(y)", OF(Round(y))},
      {"__int2@_#(int(x))", OF(Round(to_integer<int>(std::trunc(x))))},
  });
  rows.push_back({"__double2@(x)", OF(Round(x))});
  Samples<double> samples = make_samples<double>(200);
  // At ties and just either side, which rounding through float would not tell apart.
  for (const double x : std::vector(samples.x)) {
    for (const double nudge : {1 - 0x1p-40, 1.0, 1 + 0x1p-40}) {
      samples.add((Round(x) + Round(x * 1.001)) / 2 * nudge, 0);
    }
  }
  std::ranges::transform(samples.x, samples.y.begin(), single);
  expect_exactly(for_type(rows, name), samples, {{"NARROW", type}});
}

// The CPU rounds to a float first. A card rounds once, so even a tiny addend settles a tie.
double narrow_fma(double a, double b, double c) {
  const double sum = std::fma(a, b, c);
  if (test::on_cpu()) return single(sum);
  return c != 0 && sum == a * b && std::isfinite(sum) ? std::nextafter(sum, c * INFINITY) : sum;
}

template <double (*Round)(double)>
void expect_arithmetic(const std::string& name, const std::string& type) {
  const std::vector<Row> rows = {
      {"__@2short_rd(h)", OF(to_integer<short>(std::floor(x)))},
      {"h + g", OF(Round(x + y))},
      {"(pair - swapped).y", OF(Round(y - x))},
      {"__high2float(pair * swapped)", OF(Round(x * y))},
      {"__@22float2(pair / swapped).x", OF(Round(x / y))},
      {"__hfma2(pair, swapped, -pair).x", OF(Round(narrow_fma(x, y, -x)))},
      {"__hadd_sat(h, g)", OF(x + y > 0 ? std::fmin(Round(x + y), 1) : 0)},
      {"__habs(__hmax_nan(h, g))", OF(std::isunordered(x, y) ? NAN : std::abs(std::fmax(x, y)))},
      {"hsqrt(h)", OF(Round(std::sqrt(x)))},
      {"h2rint(pair).y", OF(std::rint(y))},
      {"__hisinf(h)", OF(std::isinf(x) ? std::copysign(1, x) : 0)},
      {"(h < g) + 2 * (h != g) + 4 * __hne(h, g) + 8 * __hgeu(h, g) + 16 * (pair == swapped)",
       OF((x < y) + 2 * (x != y) + 4 * std::islessgreater(x, y) + 8 * !(x < y) + 16 * (x == y))},
      {"__hle2_mask(pair, swapped)", OF((x <= y) * 0xffffU + (y <= x) * 0xffff0000U)},
  };
  Samples<float> samples = make_samples<float>(500);
  for (auto* values : {&samples.x, &samples.y}) {
    for (float& value : *values) value = single(Round(value));
  }
  expect_exactly(for_type(rows, name), samples, {{"NARROW", type}});
}

TEST(CudaRounding, HalfConvertsAndComputesCorrectlyRounded) {
  expect_conversions<narrow<11, 15>>("half", "__half");
  expect_arithmetic<narrow<11, 15>>("half", "__half");
}

TEST(CudaRounding, Bfloat16ConvertsAndComputesCorrectlyRounded) {
  expect_conversions<narrow<8, 127>>("bfloat16", "__nv_bfloat16");
  expect_arithmetic<narrow<8, 127>>("bfloat16", "__nv_bfloat16");
}

}  // namespace
}  // namespace crosswarp::cuda_lib
