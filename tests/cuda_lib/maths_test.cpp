#include "cuda_lib/kernels.hpp"
#include "cuda_lib/real_numbers.hpp"

namespace crosswarp::cuda_lib {
namespace {

using std::abs;

#define OF(...) \
  []([[maybe_unused]] Exact x, [[maybe_unused]] Exact y) -> Exact { return __VA_ARGS__; }
using Formula = Exact (*)(Exact x, Exact y);

struct Function {
  const char* expression;
  Formula exact;
  double float_bound = 0, double_bound = 0;  // In ulp. They are those of docs/maths.md.
  Formula is_excused = OF(false);
};

Exact fraction_of(Exact x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}
int quotient_bits(Exact x, Exact y) {
  int quotient = 0;
  return std::isnan(std::remquo(x, y, &quotient)) ? 0 : quotient % 8;
}
Exact saturated(Exact whole) {
  return std::isnan(whole) ? 0 : std::clamp(whole, -0x1p63L, 0x1p63L) + 0;
}
Exact norm_of(Exact x, Exact y, int xs, int ys) {
  return std::isinf(x) || std::isinf(y) ? infinity : std::sqrt(xs * x * x + ys * y * y);
}

// C does not say which zero these give.
constexpr Formula both_zero = OF(x == 0 && y == 0);

constexpr Function exponential_functions[] = {
    {"C(exp)(x)", OF(std::exp(x)), 2, 1},         {"C(exp2)(x)", OF(std::exp2(x)), 1, 1},
    {"C(exp10)(x)", OF(std::pow(10, x)), 1.5, 1}, {"C(expm1)(x)", OF(std::expm1(x)), 1.5, 1.5},
    {"C(log)(x)", OF(std::log(x)), 1.5, 1},       {"C(log2)(x)", OF(std::log2(x)), 1, 1},
    {"C(log10)(x)", OF(std::log10(x)), 2.5, 1},   {"C(log1p)(x)", OF(std::log1p(x)), 1, 1},
    {"C(pow)(x, y)", OF(std::pow(x, y)), 4, 1.5}, {"C(sinh)(x)", OF(std::sinh(x)), 2.5, 2},
    {"C(cosh)(x)", OF(std::cosh(x)), 2.5, 1.5},   {"C(tanh)(x)", OF(std::tanh(x)), 2.5, 1},
    {"C(asinh)(x)", OF(std::asinh(x)), 3, 2},     {"C(acosh)(x)", OF(std::acosh(x)), 3, 2.5},
    {"C(atanh)(x)", OF(std::atanh(x)), 3, 2},
};

constexpr Function trigonometric_functions[] = {
    {"(C(sincos)(x, other, other + 1), other[0])", OF(std::sin(x)), 2, 1},
    {"other[1]", OF(std::cos(x)), 2, 1},
    {"C(tan)(x)", OF(std::tan(x)), 3.5, 1.5},
    {"(C(sincospi)(x, other, other + 1), other[0])", OF(exact_sinpi(x)), 1.5, 1.5},
    {"other[1]", OF(exact_cospi(x)), 1, 1},
    {"C(asin)(x)", OF(std::asin(x)), 2.5, 2},
    {"C(acos)(x)", OF(std::acos(x)), 1.5, 1.5},
    {"C(atan)(x)", OF(std::atan(x)), 2, 1.5},
    {"C(atan2)(x, y)", OF(std::atan2(x, y)), 3, 2},
};

constexpr Function special_functions[] = {
    {"C(erf)(x)", OF(std::erf(x)), 1.5, 1.5},
    {"C(erfc)(x)", OF(std::erfc(x)), 4.5, 4.5},
    {"C(erfcx)(x)", OF(exact_erfcx(x)), 4.5, 4.5},
    {"C(normcdf)(x)", OF(exact_normcdf(x)), 5, 5},
    {"C(erfinv)(x)", OF(exact_erfinv(x)), 2.5, 2.5},
    {"C(erfcinv)(x)", OF(exact_erfcinv(x)), 3.5, 3.5},
    {"C(normcdfinv)(x)", OF(0 - std::numbers::sqrt2_v<Exact> * exact_erfcinv(2 * x)), 4.5, 4.5},
    {"C(tgamma)(x)", OF(std::tgamma(x)), 1, 3},
    // It has zeros here, near which only its absolute error is small.
    {"C(lgamma)(x)", OF(std::lgamma(x)), 1, 2, OF(x > -23 && x < -2 && abs(std::lgamma(x)) < 1)},
};

const Function algebraic_functions[] = {
    {"C(sqrt)(x)", OF(std::sqrt(x)), 0.5, 0.5},
    {"C(rsqrt)(x)", OF(1 / std::sqrt(x)), test::on_cpu() ? 1.5 : 2, 1.5},
    {"C(cbrt)(x)", OF(std::cbrt(x)), 1, 1},
    {"C(rcbrt)(x)", OF(1 / std::cbrt(x)), 1, 1},
    {"C(hypot)(x, y)", OF(norm_of(x, y, 1, 1)), 1.5, 1.5},
    {"C(rhypot)(x, y)", OF(1 / norm_of(x, y, 1, 1)), 1, 1},
    {"C(norm3d)(x, y, x)", OF(norm_of(x, y, 2, 1)), 1.5, 1.5},
    {"C(rnorm4d)(x, y, y, y)", OF(1 / norm_of(x, y, 1, 3)), 1, 1},
    {"C(fdim)(x, y)", OF(std::fdim(x, y)), 0.501, 0.501},
    {"C(fma)(x, y, -x)", OF(std::fma(x, y, -x)), 0.501, 0.501},
    {"C(ldexp)(x, int(y))",
     OF(std::ldexp(x, static_cast<int>(std::clamp<Exact>(saturated(y), -9999, 9999)))), 0.5, 0.5},
    {"C(fmod)(x, y)", OF(std::fmod(x, y))},
    {"C(remquo)(x, y, &number)", OF(std::remainder(x, y))},
    {"number", OF(quotient_bits(x, y)), 0, 0, OF(std::isnan(std::remainder(x, y)))},
    {"C(frexp)(x, &number)", OF(fraction_of(x))},
    {"number", OF(x != 0 && std::isfinite(x) ? std::ilogb(x) + 1 : 0)},
    {"C(modf)(x, other)", OF(std::modf(x, &y))},
    {"other[0]", OF(std::trunc(x))},
    {"C(logb)(x)", OF(std::logb(x))},
    {"C(floor)(x)", OF(std::floor(x))},
    {"C(ceil)(x)", OF(std::ceil(x))},
    {"C(round)(x)", OF(std::round(x))},
    {"C(nearbyint)(x)", OF(std::rint(x))},
    {"C(llrint)(x)", OF(saturated(std::rint(x)))},
    {"C(lround)(x)", OF(saturated(std::round(x)))},
    {"C(copysign)(abs(x), y)", OF(std::copysign(x, y))},
    {"C(fmin)(x, y)", OF(std::fmin(x, y)), 0, 0, both_zero},
    {"max(x, y)", OF(std::fmax(x, y)), 0, 0, both_zero},
    {"isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * signbit(x)",
     OF(std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(x) + 8 * std::signbit(x))},
};

// Within the ranges for which CUDA states an error.
constexpr Function fast_functions[] = {
    {"__expf(x)", OF(std::exp(x)), 23, 0, OF(abs(x) > 10 && std::isfinite(x))},
    {"__exp10f(x)", OF(std::pow(10, x)), 32, 0, OF(abs(x) > 10)},
    {"__logf(x)", OF(std::log(x)), 1.5, 0, OF(abs(x) < 0x1p-126)},
    {"__log2f(x)", OF(std::log2(x)), 2.5, 0, OF(abs(x) < 0x1p-126)},
    {"__log10f(x)", OF(std::log10(x)), 2.5, 0, OF(abs(x) < 0x1p-126)},
    {"__powf(x, y)", OF(std::pow(x, y)), 33, 0, OF(!(x > 1e-30 && abs(y * std::log2(x)) < 10))},
    {"(__sincosf(x, other, other + 1), other[0])", OF(std::sin(x)), 2, 0, OF(abs(x) > 0x1p18)},
    {"other[1]", OF(std::cos(x)), 2, 0, OF(abs(x) > 0x1p18)},
    {"__tanf(x)", OF(std::tan(x)), 3.5, 0, OF(abs(x) > 0x1p18)},
    {"__fdividef(x, y)", OF(x / y), 0.5},
    {"__frsqrt_rn(x)", OF(1 / std::sqrt(x)), 0.5},
    {"__saturatef(x)", OF(x > 0 ? std::fmin(x, 1) : 0)},
};

template <class Real>
void expect_within_bounds(std::span<const Function> functions, MathMode mode = MathMode::safe) {
  constexpr bool is_float = sizeof(Real) == 4;
  static const Samples<Real> samples = make_samples<Real>(1000);
  check_expressions<double>(
      "reals.cu", functions, samples.x, samples.y,
      [](const Function& function, std::size_t i, double got) -> std::string {
        const Exact x = samples.x[i], y = samples.y[i], exact = function.exact(x, y);
        const Exact error = error_in_ulp(static_cast<Real>(got), exact);
        const double bound = is_float ? function.float_bound : function.double_bound;
        if (error <= bound || function.is_excused(x, y) != 0) return "";
        return fmt::format("{} ulp from {}, against {}", error, exact, bound);
      },
      {.defines = {{"REAL", is_float ? "float" : "double"}, {"SUFFIX", is_float ? "f" : "/**/"}},
       .math_mode = mode});
}

void expect_both_types_within_bounds(std::span<const Function> functions) {
  expect_within_bounds<float>(functions);
  expect_within_bounds<double>(functions);
}

TEST(CudaMaths, ExponentialsAndLogarithmsMeetTheirBounds) {
  expect_both_types_within_bounds(exponential_functions);
}

TEST(CudaMaths, TrigonometricFunctionsMeetTheirBoundsForAnyArgument) {
  expect_both_types_within_bounds(trigonometric_functions);
}

TEST(CudaMaths, ErrorAndGammaFunctionsMeetTheirBounds) {
  expect_both_types_within_bounds(special_functions);
}

TEST(CudaMaths, RootsRemaindersAndRoundingsMeetTheirBounds) {
  expect_both_types_within_bounds(algebraic_functions);
}

TEST(CudaMaths, FastIntrinsicsMeetTheirBounds) { expect_within_bounds<float>(fast_functions); }

TEST(CudaMaths, DoublesStayPreciseInFastMode) {
  expect_within_bounds<double>(std::span(exponential_functions).first(9), MathMode::fast);
}

TEST(CudaMaths, ComplexNumbersMultiplyAndDivide) {
  constexpr Formula is_extreme =
      OF(!(abs(std::log2(abs(x * y))) < 60 && abs(std::log2(abs(x))) < 60));
  constexpr Function functions[] = {
      {"cuCimag(cuCmul({x, y}, cuConj({x, -y})))", OF(2 * x * y), 0, 1, is_extreme},
      {"cuCreal(cuCdiv({x * 0x1p900, 0}, {x * 0x1p900, y * 0x1p900}))", OF(x * x / (x * x + y * y)),
       0, 5, is_extreme},
      {"cuCimag(cuCdiv({CUDART_PI, 0}, {x, y}))", OF(-pi * y / (x * x + y * y)), 0, 5, is_extreme},
  };
  expect_within_bounds<double>(functions);
}

TEST(CudaLibrary, TypesAndOverloadsAreCudas) {
  EXPECT_NO_THROW(load_kernels("types.cu")["nothing"]);
}

TEST(CudaLibrary, WhatIsMissingIsRefusedByNameAtTheUsersLine) {
  const Module module = load_kernels("refused.cu");
  std::vector<float> x{1};
  const auto run = [&](const char* name) {
    return [&, name] { module[name]({Array::view(x)}, {.total_threads = 1, .group_size = 1}); };
  };
  using test::throws;
  EXPECT_THAT(run("grid_sync"), throws<CompileError>("refused.cu:5:", "grid-wide"));
  EXPECT_THAT(run("cluster"), throws<CompileError>("refused.cu:6:", "clusters"));
  EXPECT_THAT(run("bessel"), throws<CompileError>("refused.cu:7:", "Bessel", "j0f"));
  EXPECT_THAT(run("timer"), throws<CompileError>("refused.cu:8:", "clock()"));
  EXPECT_THAT(run("fused"), throws<CompileError>("refused.cu:9:", "__fma_rd"));
  EXPECT_THAT(run("space"), throws<CompileError>("refused.cu:10:", "__isShared"));
  EXPECT_THAT(run("fetch"), throws<CompileError>("refused.cu:11:", "textures"));
  EXPECT_THAT(run("odd_tile"), throws<KernelFault>("tiled_partition"));
  run("fine")();
  EXPECT_EQ(x[0], 2);
}

}  // namespace
}  // namespace crosswarp::cuda_lib
