// Our front end takes `max(x, 0)` and `sqrt(i)`, which Apple's compiler finds ambiguous. These
// overloads give expressions the same freedom there.
#pragma once

#ifndef __CROSSWARP__

namespace cw::mixed {

template <class... Types>
constexpr constant bool all_scalars =
    ((metal::is_scalar_v<Types> && metal::is_arithmetic_v<Types>) && ...);

template <class First, class... Rest>
constexpr constant bool are_alike = (metal::is_same_v<First, Rest> && ...);

template <class First, class... Rest>
using AsFloat =
    metal::enable_if_t<all_scalars<First, Rest...> &&
                           !(are_alike<First, Rest...> && metal::is_floating_point_v<First>),
                       float>;

template <class... Types>
using AsCommon =
    metal::enable_if_t<all_scalars<Types...> && !are_alike<Types...>, decltype((Types() + ...))>;

#define CW_MIXED_1(As, name)          \
  template <class A, class T = As<A>> \
  auto name(A x) {                    \
    return ::metal::name(T(x));       \
  }
#define CW_MIXED_2(As, name)                      \
  template <class A, class B, class T = As<A, B>> \
  auto name(A x, B y) {                           \
    return ::metal::name(T(x), T(y));             \
  }
#define CW_MIXED_3(As, name)                                  \
  template <class A, class B, class C, class T = As<A, B, C>> \
  auto name(A x, B y, C z) {                                  \
    return ::metal::name(T(x), T(y), T(z));                   \
  }
#define CW_REALS(arity, a, b, c, d)                                                      \
  CW_MIXED_##arity(AsFloat, a) CW_MIXED_##arity(AsFloat, b) CW_MIXED_##arity(AsFloat, c) \
      CW_MIXED_##arity(AsFloat, d)

// clang-format off
CW_REALS(1, acos, acosh, asin, asinh) CW_REALS(1, atan, atanh, cos, cosh)
CW_REALS(1, cospi, sin, sinh, sinpi) CW_REALS(1, tan, tanh, tanpi, exp)
CW_REALS(1, exp2, exp10, log, log2) CW_REALS(1, log10, sqrt, rsqrt, fabs)
CW_REALS(1, ceil, floor, rint, round) CW_REALS(1, trunc, fract, sign, saturate)
CW_REALS(1, isfinite, isinf, isnan, isnormal) CW_MIXED_1(AsFloat, signbit)
CW_REALS(2, atan2, copysign, divide, fdim) CW_REALS(2, fmax, fmin, fmod, step)
CW_MIXED_2(AsFloat, pow) CW_MIXED_2(AsFloat, powr)
CW_REALS(3, fma, fmax3, fmedian3, fmin3) CW_MIXED_3(AsFloat, mix) CW_MIXED_3(AsFloat, smoothstep)

CW_MIXED_2(AsCommon, max) CW_MIXED_2(AsCommon, min) CW_MIXED_2(AsCommon, absdiff)
CW_MIXED_2(AsCommon, addsat) CW_MIXED_2(AsCommon, subsat) CW_MIXED_2(AsCommon, hadd)
CW_MIXED_2(AsCommon, rhadd) CW_MIXED_2(AsCommon, mulhi) CW_MIXED_2(AsCommon, rotate)
CW_MIXED_3(AsCommon, clamp) CW_MIXED_3(AsCommon, max3) CW_MIXED_3(AsCommon, median3)
CW_MIXED_3(AsCommon, min3) CW_MIXED_3(AsCommon, madhi) CW_MIXED_3(AsCommon, madsat)

template <class A, class B, class T = AsCommon<A, B>>
T select(A if_false, B if_true, bool condition) {
  return condition ? T(if_true) : T(if_false);
}
// clang-format on

#undef CW_REALS
#undef CW_MIXED_3
#undef CW_MIXED_2
#undef CW_MIXED_1

}  // namespace cw::mixed

using namespace cw::mixed;

#endif
