// What expressions have beyond Metal's own functions: NumPy's, under NumPy's names.
#pragma once

#include "mixed_arguments.h"

#ifdef __CROSSWARP__
namespace cw {
namespace math = ::__cw_math;
}
#else
#include "plain_math.h"
#endif

#define M_PI 3.14159265358979323846
#define M_E 2.71828182845904523536

namespace cw {

#if CW_USES_DOUBLE
using Real = double;
#else
using Real = float;
#endif

template <class... Types>
constexpr constant bool are_scalars = (is_scalar<Types> && ...);

template <class T>
constexpr constant bool is_single = is_real<T> && sizeof(T) <= 4;

template <class T>
constexpr constant bool is_double = is_real<T> && sizeof(T) > 4;

/// What a function of floats gives for these arguments.
template <class... Types>
using RealFor = metal::enable_if_t<
    are_scalars<Types...>,
    metal::conditional_t<(is_single<Types> || ...) && !(is_double<Types> || ...), float, Real>>;

template <class A, class B>
using Common = decltype(true ? A() : B());

template <class T>
using IfInteger = metal::enable_if_t<is_integer<T>, T>;

}  // namespace cw

// These define a function of floats by an expression in x, y and z, which are of the type R.
#define CW_REAL_1(name, ...)                   \
  template <class A, class R = cw::RealFor<A>> \
  auto name(A first) {                         \
    const R x = first;                         \
    return __VA_ARGS__;                        \
  }
#define CW_REAL_2(name, ...)                               \
  template <class A, class B, class R = cw::RealFor<A, B>> \
  auto name(A first, B second) {                           \
    const R x = first, y = second;                         \
    return __VA_ARGS__;                                    \
  }
#define CW_REAL_3(name, ...)                                           \
  template <class A, class B, class C, class R = cw::RealFor<A, B, C>> \
  auto name(A first, B second, C third) {                              \
    const R x = first, y = second, z = third;                          \
    return __VA_ARGS__;                                                \
  }

#if CW_USES_DOUBLE
#include "double_functions.h"
#endif

namespace formula {

using namespace ::metal;

#define CW_WHOLE(name)         \
  using ::metal::name;         \
  template <class T>           \
  cw::IfInteger<T> name(T x) { \
    return x;                  \
  }
CW_WHOLE(ceil)
CW_WHOLE(floor)
CW_WHOLE(round)
CW_WHOLE(trunc)
#undef CW_WHOLE

using ::metal::sign;
template <class T>
cw::IfInteger<T> sign(T x) {
  return (x > 0) - (x < 0);
}

CW_REAL_1(arccos, acos(x))
CW_REAL_1(arccosh, acosh(x))
CW_REAL_1(arcsin, asin(x))
CW_REAL_1(arcsinh, asinh(x))
CW_REAL_1(arctan, atan(x))
CW_REAL_1(arctanh, atanh(x))
CW_REAL_2(arctan2, atan2(x, y))
CW_REAL_1(degrees, x* R(180 / M_PI))
CW_REAL_1(radians, x* R(M_PI / 180))
CW_REAL_1(log1p, cw::math::log1p(x))
CW_REAL_1(sigmoid, 1 / (1 + exp(-x)))
CW_REAL_2(logaddexp, x == y ? x + log(R(2)) : (x < y ? y : x) + log1p(exp(-fabs(x - y))))

template <class A, class B>
auto true_divide(A x, B y) {
  if constexpr (cw::are_scalars<A, B>) {
    return cw::RealFor<A, B>(x) / cw::RealFor<A, B>(y);
  } else {
    return x / y;
  }
}

template <class T>
auto square(T x) {
  return x * x;
}

template <class C, class A, class B, class T = cw::Common<A, B>>
T where(C condition, A if_true, B if_false) {
  return bool(condition) ? T(if_true) : T(if_false);
}

// Unlike Metal's min, max and clamp, these keep a NaN.
template <class A, class B, class T = cw::Common<A, B>>
T minimum(A x, B y) {
  return where((x < y) | (x != x), x, y);
}
template <class A, class B, class T = cw::Common<A, B>>
T maximum(A x, B y) {
  return where((x > y) | (x != x), x, y);
}
template <class A, class B, class C>
auto clip(A x, B low, C high) {
  return minimum(maximum(x, low), high);
}

/// Python's `%`, which has the divisor's sign. An integer modulo 0 is 0.
template <class A, class B, class T = decltype(A() + B())>
metal::enable_if_t<cw::are_scalars<A, B>, T> mod(A first, B second) {
  const T x = first, y = second;
  if constexpr (cw::is_integer<T>) {
    const T rest = y == 0 ? 0 : x % y;
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
  } else {
    const T rest = fmod(x, y);
    return rest == 0 ? copysign(T(0), y) : (rest < 0) != (y < 0) ? rest + y : rest;
  }
}

/// Python's `//`. An integer divided by 0 is 0.
template <class A, class B, class T = decltype(A() + B())>
metal::enable_if_t<cw::are_scalars<A, B>, T> floor_divide(A first, B second) {
  const T x = first, y = second;
  if constexpr (cw::is_integer<T>) {
    return y == 0 ? 0 : x / y - (x % y != 0 && (x < 0) != (y < 0));
  } else {
    const T rest = fmod(x, y);
    const T nearly_whole = (x - rest) / y - T(rest != 0 && (rest < 0) != (y < 0));
    const T below = floor(nearly_whole);
    if (y == 0) return x / y;
    return nearly_whole == 0 ? copysign(T(0), x / y) : below + T(nearly_whole - below > 0.5f);
  }
}

/// Integers stay integers, so a negative power is truncated.
template <class A, class B, class T = decltype(A() + B())>
T power(A first, B second) {
  if constexpr (cw::is_integer<T>) {
    if (second < 0 && first != 1 && first != A(-1)) return 0;
    T result = 1;
    T factor = first;
    for (ulong bits = second < 0 ? second & 1 : second; bits != 0; bits >>= 1, factor *= factor) {
      if (bits & 1) result *= factor;
    }
    return result;
  } else {
    // A power that is the same for all elements takes one branch for all.
    if (second == 2) return T(first) * T(first);
    if (second == 0.5f) return sqrt(T(first));
    return pow(T(first), T(second));
  }
}

template <class T>
auto real(T x) {
  if constexpr (cw::is_complex<T>) {
    return x.real;
  } else {
    return x;
  }
}
template <class T>
auto imag(T x) {
  if constexpr (cw::is_complex<T>) {
    return x.imag;
  } else {
    return T(0);
  }
}
template <class T>
T conj(T x) {
  if constexpr (cw::is_complex<T>) x.imag = -x.imag;
  return x;
}

}  // namespace formula
