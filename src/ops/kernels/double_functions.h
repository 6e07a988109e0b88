// Metal's functions for double, which they would otherwise round to float.
#pragma once

#include <math/double.h>

namespace formula {

#define CW_DOUBLE(arity, name, ...) \
  using ::metal::name;              \
  CW_REAL_##arity(name, __VA_ARGS__)
#define CW_DOUBLE_1(name) CW_DOUBLE(1, name, __cw_math::name(x))
#define CW_DOUBLE_2(name) CW_DOUBLE(2, name, __cw_math::name(x, y))

// Those that take integers too, and give integers for them.
#define CW_ONLY_DOUBLE_1(name, ...)                                   \
  using ::metal::name;                                                \
  template <class A, ::metal::enable_if_t<cw::is_double<A>, int> = 0> \
  double name(A x) {                                                  \
    return __VA_ARGS__;                                               \
  }
#define CW_ONLY_DOUBLE_2(name, ...)                                                                \
  using ::metal::name;                                                                             \
  template <class A, class B, ::metal::enable_if_t<cw::is_double<A> || cw::is_double<B>, int> = 0> \
  double name(A x, B y) {                                                                          \
    return __VA_ARGS__;                                                                            \
  }
#define CW_ONLY_DOUBLE_3(name, ...)                                                               \
  using ::metal::name;                                                                            \
  template <class A, class B, class C,                                                            \
            ::metal::enable_if_t<cw::is_double<A> || cw::is_double<B> || cw::is_double<C>, int> = \
                0>                                                                                \
  double name(A x, B y, C z) {                                                                    \
    return __VA_ARGS__;                                                                           \
  }

// clang-format off
// clang-format off
CW_DOUBLE_1(acos) CW_DOUBLE_1(acosh) CW_DOUBLE_1(asin) CW_DOUBLE_1(asinh) CW_DOUBLE_1(atan)
CW_DOUBLE_1(atanh) CW_DOUBLE_1(cos) CW_DOUBLE_1(cosh) CW_DOUBLE_1(cospi) CW_DOUBLE_1(exp)
CW_DOUBLE_1(exp10) CW_DOUBLE_1(exp2) CW_DOUBLE_1(fabs) CW_DOUBLE_1(ilogb) CW_DOUBLE_1(log)
CW_DOUBLE_1(log10) CW_DOUBLE_1(log2) CW_DOUBLE_1(rint) CW_DOUBLE_1(rsqrt) CW_DOUBLE_1(sin)
CW_DOUBLE_1(sinh) CW_DOUBLE_1(sinpi) CW_DOUBLE_1(sqrt) CW_DOUBLE_1(tan) CW_DOUBLE_1(tanh)
CW_DOUBLE_2(atan2) CW_DOUBLE_2(copysign) CW_DOUBLE_2(fdim) CW_DOUBLE_2(fmod) CW_DOUBLE_2(pow)
    // clang-format on

    CW_DOUBLE(1, isfinite,
              __cw_math::is_finite(x)) CW_DOUBLE(1, isinf, __cw_math::is_inf(x)) CW_DOUBLE(1, isnan,
                                                                                           x != x)
        CW_DOUBLE(1, isnormal, isfinite(x) && fabs(x) >= (sizeof(R) > 4 ? 0x1p-1022 : 0x1p-126))
            CW_DOUBLE(1, signbit, copysign(R(1), x) < 0) CW_DOUBLE(2, divide, x / y) CW_DOUBLE(
                2, fmax, (x < y) | (x != x) ? y : x) CW_DOUBLE(2, fmin, (y < x) | (x != x) ? y : x)
                CW_DOUBLE(2, powr, x < 0 ? R(NAN) : pow(x, y)) CW_DOUBLE(
                    2, step, R(!(y < x))) CW_DOUBLE(3, fma, __cw_math::fma(x, y, z))
                    CW_DOUBLE(3, fmax3, fmax(fmax(x, y), z)) CW_DOUBLE(
                        3, fmin3,
                        fmin(fmin(x, y),
                             z)) CW_DOUBLE(3, fmedian3, fmax(fmin(x, y), fmin(fmax(x, y), z)))
                        CW_DOUBLE(3, mix, x + (y - x) * z) CW_DOUBLE(
                            1, saturate,
                            fmin(fmax(x, 0), 1)) CW_DOUBLE(1, tanpi, sinpi(x) / cospi(x))

                            CW_ONLY_DOUBLE_1(abs, fabs(x)) CW_ONLY_DOUBLE_1(
                                ceil,
                                __cw_math::ceil(x)) CW_ONLY_DOUBLE_1(floor, __cw_math::floor(x))
                                CW_ONLY_DOUBLE_1(round, __cw_math::round(x))
                                    CW_ONLY_DOUBLE_1(trunc, __cw_math::trunc(x)) CW_ONLY_DOUBLE_1(
                                        fract, x != x ? x
                                                      : fmin(x - floor(x), 0x1.fffffffffffffp-1))
                                        CW_ONLY_DOUBLE_1(sign,
                                                         x == x ? copysign(double(x != 0), x) : 0)
                                            CW_ONLY_DOUBLE_2(ldexp,
                                                             __cw_math::ldexp(double(x), int(y)))
                                                CW_ONLY_DOUBLE_2(max, fmax(x, y)) CW_ONLY_DOUBLE_2(
                                                    min,
                                                    fmin(x,
                                                         y)) CW_ONLY_DOUBLE_3(clamp,
                                                                              fmin(fmax(x, y), z))
                                                    CW_ONLY_DOUBLE_3(max3, fmax3(x, y, z))
                                                        CW_ONLY_DOUBLE_3(median3, fmedian3(x, y, z))
                                                            CW_ONLY_DOUBLE_3(min3, fmin3(x, y, z))
                                                                CW_ONLY_DOUBLE_3(
                                                                    smoothstep,
                                                                    [t = saturate((z - x) /
                                                                                  double(y - x))] {
                                                                      return t * t * (3 - 2 * t);
                                                                    }())
    // clang-format on

    using ::metal::frexp,
    ::metal::modf, ::metal::select, ::metal::sincos;
inline double ldexp(double x, int exponent) { return __cw_math::ldexp(x, exponent); }
inline double select(double x, float y, bool takes_y) { return takes_y ? y : x; }
inline double select(float x, double y, bool takes_y) { return takes_y ? y : x; }
inline double frexp(double x, thread int& exponent) {
  exponent = __cw_math::frexp_exponent(x);
  return __cw_math::frexp_fraction(x);
}
template <class Whole>
double modf(double x, thread Whole& whole) {
  whole = trunc(x);
  return __cw_math::modf_fraction(x);
}
template <class Cosine>
double sincos(double x, thread Cosine& cosine) {
  cosine = cos(x);
  return sin(x);
}

}  // namespace formula
