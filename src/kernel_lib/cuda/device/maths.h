// C's maths library with C++'s overloads, CUDA's additions, and the fast intrinsics.
#pragma once

#include <cuda/device/basics.h>
#include <math/special.h>

namespace __cw {

// What C++ computes mixed arguments in. An integer counts as a double.
template <class... Numbers>
using promoted = enable_if<(__is_arithmetic(Numbers) && ...),
                           either<(__is_same(Numbers, float) && ...), float, double>>;

}  // namespace __cw

// The C names and the overloads of one function. `of_float` differs from `of_double` where math.h's
// float version has a wider error than CUDA allows, or where the maths mode picks a fast one.
#define __CW_UNARY_AS(name, of_float, of_double)                    \
  inline float name##f(float x) { return of_float(x); }             \
  inline float name(float x) { return of_float(x); }                \
  inline double name(double x) { return of_double(x); }             \
  template <class Integer>                                          \
  __cw::enable_if<__is_integral(Integer), double> name(Integer x) { \
    return name(double(x));                                         \
  }
#define __CW_BINARY_AS(name, of_float, of_double)                    \
  inline float name##f(float x, float y) { return of_float(x, y); }  \
  inline float name(float x, float y) { return of_float(x, y); }     \
  inline double name(double x, double y) { return of_double(x, y); } \
  template <class First, class Second>                               \
  __cw::promoted<First, Second> name(First x, Second y) {            \
    return name(double(x), double(y));                               \
  }
#define __CW_UNARY(name) __CW_UNARY_AS(name, __cw_math::name, __cw_math::name)
#define __CW_BINARY(name) __CW_BINARY_AS(name, __cw_math::name, __cw_math::name)
#define __CW_COMPENSATED(name) __CW_UNARY_AS(name, __cw_math::compensated::name, __cw_math::name)

inline float __expf(float x) { return __cw_math::fast_exp(x); }
inline float __exp10f(float x) { return __cw_math::fast_exp2(x * 3.321928f); }
inline float __logf(float x) { return __cw_math::fast_log(x); }
inline float __log2f(float x) { return __cw_math::fast_log2(x); }
inline float __log10f(float x) { return __cw_math::fast_log10(x); }
inline float __powf(float x, float y) { return __cw_math::fast_pow(x, y); }
inline float __sinf(float x) { return __cw_math::fast_sin(x); }
inline float __cosf(float x) { return __cw_math::fast_cos(x); }
inline float __tanf(float x) { return __cw_math::fast_tan(x); }
inline float __tanhf(float x) { return __cw_math::tanh(x); }
inline void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline double fdivide(double x, double y) { return x / y; }
// A NaN gives 0.
inline float __saturatef(float x) { return x > 0.0f ? __cw::lesser(x, 1.0f) : 0.0f; }

#if __CW_FAST_MATH__
#define __CW_BY_MODE(name, precise) __##name##f
#else
#define __CW_BY_MODE(name, precise) __cw_math::precise
#endif
__CW_UNARY_AS(exp, __CW_BY_MODE(exp, exp), __cw_math::exp)
__CW_UNARY_AS(exp10, __CW_BY_MODE(exp10, exp10), __cw_math::exp10)
__CW_UNARY_AS(log, __CW_BY_MODE(log, log), __cw_math::log)
__CW_UNARY_AS(log2, __CW_BY_MODE(log2, compensated::log2), __cw_math::log2)
__CW_UNARY_AS(log10, __CW_BY_MODE(log10, log10), __cw_math::log10)
__CW_UNARY_AS(sin, __CW_BY_MODE(sin, sin), __cw_math::sin)
__CW_UNARY_AS(cos, __CW_BY_MODE(cos, cos), __cw_math::cos)
__CW_UNARY_AS(tan, __CW_BY_MODE(tan, tan), __cw_math::tan)
__CW_UNARY_AS(tanh, __CW_BY_MODE(tanh, fine_tanh), __cw_math::tanh)
__CW_BINARY_AS(pow, __CW_BY_MODE(pow, pow), __cw_math::pow)
#undef __CW_BY_MODE

__CW_UNARY(fabs)
__CW_UNARY(floor)
__CW_UNARY(ceil)
__CW_UNARY(trunc)
__CW_UNARY(round)
__CW_UNARY(rint)
__CW_UNARY_AS(nearbyint, rint, rint)
__CW_UNARY(sqrt)
__CW_UNARY_AS(rsqrt, __cw_math::fast_rsqrt, __cw_math::rsqrt)
__CW_UNARY(cbrt)
__CW_UNARY(rcbrt)
__CW_UNARY(exp2)
__CW_UNARY(expm1)
__CW_COMPENSATED(log1p)
__CW_COMPENSATED(sinpi)
__CW_COMPENSATED(cospi)
__CW_UNARY(asin)
__CW_UNARY(acos)
__CW_UNARY(atan)
__CW_UNARY(sinh)
__CW_UNARY(cosh)
__CW_UNARY(asinh)
__CW_UNARY(acosh)
__CW_UNARY(atanh)
__CW_UNARY(erf)
__CW_UNARY(erfc)
__CW_UNARY(erfcx)
__CW_UNARY(erfinv)
__CW_UNARY(erfcinv)
__CW_UNARY(normcdf)
__CW_UNARY(normcdfinv)
__CW_UNARY(lgamma)
__CW_UNARY(tgamma)
__CW_BINARY(atan2)
__CW_BINARY(copysign)
__CW_BINARY(fdim)
__CW_BINARY(fmod)
__CW_BINARY(remainder)
__CW_BINARY(hypot)
__CW_BINARY(nextafter)
__CW_BINARY_AS(fmin, __builtin_fminf, __builtin_fmin)
__CW_BINARY_AS(fmax, __builtin_fmaxf, __builtin_fmax)

// Functions of other shapes, whose C name has the suffix `f` for float.
#define __CW_OTHER_FUNCTIONS(Real, f)                                                         \
  inline Real fma##f(Real x, Real y, Real z) { return __cw_math::fma(x, y, z); }              \
  inline Real ldexp##f(Real x, int n) { return __cw_math::ldexp(x, n); }                      \
  inline Real scalbn##f(Real x, int n) { return __cw_math::ldexp(x, n); }                     \
  inline Real scalbln##f(Real x, long n) {                                                    \
    return __cw_math::ldexp(x, int(__cw::clamped(n, -9999l, 9999l)));                         \
  }                                                                                           \
  inline int ilogb##f(Real x) { return __cw_math::ilogb(x); }                                 \
  inline Real logb##f(Real x) {                                                               \
    const Real special = x == 0 ? -__cw_math::infinity : x * x;                               \
    return __cw_math::choose(__cw_math::has_exponent(x), Real(__cw_math::ilogb(x)), special); \
  }                                                                                           \
  inline Real frexp##f(Real x, int* exponent) {                                               \
    *exponent = __cw_math::frexp_exponent(x);                                                 \
    return __cw_math::frexp_fraction(x);                                                      \
  }                                                                                           \
  inline Real modf##f(Real x, Real* whole) {                                                  \
    *whole = trunc(x);                                                                        \
    return __cw_math::modf_fraction(x);                                                       \
  }                                                                                           \
  inline Real remquo##f(Real x, Real y, int* quotient) {                                      \
    const auto division = __cw_math::divide_to_nearest(x, y);                                 \
    *quotient = division.quotient;                                                            \
    return division.remainder;                                                                \
  }                                                                                           \
  inline long lrint##f(Real x) { return long(rint(x)); }                                      \
  inline long lround##f(Real x) { return long(round(x)); }                                    \
  inline long long llrint##f(Real x) { return lrint##f(x); }                                  \
  inline long long llround##f(Real x) { return lround##f(x); }                                \
  inline void sincos##f(Real x, Real* sine, Real* cosine) {                                   \
    *sine = sin(x);                                                                           \
    *cosine = cos(x);                                                                         \
  }                                                                                           \
  inline void sincospi##f(Real x, Real* sine, Real* cosine) {                                 \
    *sine = sinpi(x);                                                                         \
    *cosine = cospi(x);                                                                       \
  }
__CW_OTHER_FUNCTIONS(float, f)
__CW_OTHER_FUNCTIONS(float, )
__CW_OTHER_FUNCTIONS(double, )

template <class First, class Second, class Third>
__cw::promoted<First, Second, Third> fma(First x, Second y, Third z) {
  return fma(double(x), double(y), double(z));
}

// CUDA has no overloads of these, and programs have a norm() of their own.
#define __CW_NORM(Real, f, name)                                                                \
  inline Real name##f(int count, const Real* values) { return __cw_math::name(count, values); } \
  inline Real name##3d##f(Real x, Real y, Real z) {                                             \
    const Real values[] = {x, y, z};                                                            \
    return __cw_math::name(3, values);                                                          \
  }                                                                                             \
  inline Real name##4d##f(Real x, Real y, Real z, Real w) {                                     \
    const Real values[] = {x, y, z, w};                                                         \
    return __cw_math::name(4, values);                                                          \
  }
#define __CW_BESSEL(Real, name, ...) \
  __CW_REFUSED("Bessel functions are not supported (" #name ")") Real name(__VA_ARGS__);
#define __CW_C_FUNCTIONS(Real, f)                                     \
  __CW_NORM(Real, f, norm)                                            \
  __CW_NORM(Real, f, rnorm)                                           \
  inline Real rhypot##f(Real x, Real y) {                             \
    const Real values[] = {x, y};                                     \
    return __cw_math::rnorm(2, values);                               \
  }                                                                   \
  inline Real nan##f(const char*) { return __cw_math::not_a_number; } \
  __CW_BESSEL(Real, j0##f, Real)                                      \
  __CW_BESSEL(Real, j1##f, Real)                                      \
  __CW_BESSEL(Real, jn##f, int, Real)                                 \
  __CW_BESSEL(Real, y0##f, Real)                                      \
  __CW_BESSEL(Real, y1##f, Real)                                      \
  __CW_BESSEL(Real, yn##f, int, Real)                                 \
  __CW_BESSEL(Real, cyl_bessel_i0##f, Real)                           \
  __CW_BESSEL(Real, cyl_bessel_i1##f, Real)                           \
  inline int finite##f(Real x) { return __cw_math::is_finite(x); }    \
  inline int __isnan##f(Real x) { return __cw_math::is_nan(x); }      \
  inline int __isinf##f(Real x) { return __cw_math::is_inf(x); }      \
  inline int __finite##f(Real x) { return __cw_math::is_finite(x); }  \
  inline int __signbit##f(Real x) { return __cw_math::has_sign_bit(x); }
__CW_C_FUNCTIONS(float, f)
__CW_C_FUNCTIONS(double, )
inline int isnanf(float x) { return __isnanf(x); }
inline int isinff(float x) { return __isinff(x); }

#define __CW_TEST(name, ...)                                                \
  constexpr bool name(float x) { return __VA_ARGS__; }                      \
  constexpr bool name(double x) { return __VA_ARGS__; }                     \
  template <class Integer>                                                  \
  constexpr __cw::enable_if<__is_integral(Integer), bool> name(Integer x) { \
    return name(double(x));                                                 \
  }
__CW_TEST(isnan, __cw_math::is_nan(x))
__CW_TEST(isinf, __cw_math::is_inf(x))
__CW_TEST(isfinite, __cw_math::is_finite(x))
__CW_TEST(signbit, __cw_math::has_sign_bit(x))
__CW_TEST(isnormal, __cw_math::is_finite(x) &&
                        __cw_math::fabs(x) >= __cw_math::Format<decltype(x)>::smallest_normal)

#define __CW_MIN_MAX(Result, First, Second)                                   \
  inline Result min(First a, Second b) { return fmin(Result(a), Result(b)); } \
  inline Result max(First a, Second b) { return fmax(Result(a), Result(b)); }
__CW_MIN_MAX(float, float, float)
__CW_MIN_MAX(double, double, double)
__CW_MIN_MAX(double, float, double)
__CW_MIN_MAX(double, double, float)

constexpr float abs(float x) { return __cw_math::fabs(x); }
constexpr double abs(double x) { return __cw_math::fabs(x); }

#undef __CW_MIN_MAX
#undef __CW_TEST
#undef __CW_C_FUNCTIONS
#undef __CW_BESSEL
#undef __CW_NORM
#undef __CW_OTHER_FUNCTIONS
#undef __CW_COMPENSATED
#undef __CW_BINARY
#undef __CW_UNARY
#undef __CW_BINARY_AS
#undef __CW_UNARY_AS
