// <limits>, and the constants of <climits>, <cfloat>, <cstdint> and <cmath>.
#pragma once

#include <cuda/standard/type_traits.h>

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-SCHAR_MAX - 1)
#define UCHAR_MAX 255
#define CHAR_MAX 127
#define CHAR_MIN (-CHAR_MAX - 1)
#define SHRT_MAX 32767
#define SHRT_MIN (-SHRT_MAX - 1)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL

#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT64_MAX ULONG_MAX
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define SIZE_MAX ULONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define INTPTR_MAX LONG_MAX
#define PTRDIFF_MAX LONG_MAX

#define FLT_RADIX 2
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define FLT_DIG __FLT_DIG__
#define FLT_MANT_DIG __FLT_MANT_DIG__
#define FLT_MAX_EXP __FLT_MAX_EXP__
#define FLT_MIN_EXP __FLT_MIN_EXP__
#define FLT_MAX_10_EXP __FLT_MAX_10_EXP__
#define FLT_MIN_10_EXP __FLT_MIN_10_EXP__
#define FLT_TRUE_MIN __FLT_DENORM_MIN__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__
#define DBL_DIG __DBL_DIG__
#define DBL_MANT_DIG __DBL_MANT_DIG__
#define DBL_MAX_EXP __DBL_MAX_EXP__
#define DBL_MIN_EXP __DBL_MIN_EXP__
#define DBL_MAX_10_EXP __DBL_MAX_10_EXP__
#define DBL_MIN_10_EXP __DBL_MIN_10_EXP__
#define DBL_TRUE_MIN __DBL_DENORM_MIN__
#define MAXFLOAT FLT_MAX
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

namespace std {

template <class Number>
struct numeric_limits {
  static constexpr bool is_specialized = false;
};
template <class Number>
struct numeric_limits<const Number> : numeric_limits<Number> {};

template <class Integer>
  requires is_integral_v<Integer> && (!is_const_v<Integer>)
struct numeric_limits<Integer> {
  static constexpr bool is_specialized = true, is_integer = true, is_exact = true;
  static constexpr bool is_signed = is_signed_v<Integer>;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
  static constexpr int radix = 2;
  static constexpr int digits = is_same_v<Integer, bool> ? 1 : 8 * sizeof(Integer) - is_signed;
  static constexpr int digits10 = digits * 301 / 1000;
  static constexpr Integer max() {
    return Integer(~static_cast<unsigned __int128>(0) >> (128 - digits));
  }
  static constexpr Integer min() { return is_signed ? -max() - 1 : 0; }
  static constexpr Integer lowest() { return min(); }
  static constexpr Integer epsilon() { return 0; }
  static constexpr Integer infinity() { return 0; }
  static constexpr Integer quiet_NaN() { return 0; }
};

#define __CW_REAL_LIMITS(Real, prefix)                                                     \
  template <>                                                                              \
  struct numeric_limits<Real> {                                                            \
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false;     \
    static constexpr bool is_signed = true, is_iec559 = true;                              \
    static constexpr bool has_infinity = true, has_quiet_NaN = true;                       \
    static constexpr int radix = 2, digits = prefix##_MANT_DIG, digits10 = prefix##_DIG;   \
    static constexpr int min_exponent = prefix##_MIN_EXP, max_exponent = prefix##_MAX_EXP; \
    static constexpr Real max() { return prefix##_MAX; }                                   \
    static constexpr Real min() { return prefix##_MIN; }                                   \
    static constexpr Real lowest() { return -max(); }                                      \
    static constexpr Real epsilon() { return prefix##_EPSILON; }                           \
    static constexpr Real denorm_min() { return prefix##_TRUE_MIN; }                       \
    static constexpr Real infinity() { return INFINITY; }                                  \
    static constexpr Real quiet_NaN() { return NAN; }                                      \
  };
__CW_REAL_LIMITS(float, FLT)
__CW_REAL_LIMITS(double, DBL)
#undef __CW_REAL_LIMITS

}  // namespace std
