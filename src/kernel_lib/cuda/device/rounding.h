// Arithmetic and conversions with a named rounding, which never fuse, and the casts between bits.
#pragma once

#include <cuda/device/integer.h>
#include <math/special.h>

#define __CW_CAST(name, To, From) \
  inline To name(From x) { return __cw::bit_cast<To>(x); }
__CW_CAST(__float_as_int, int, float)
__CW_CAST(__float_as_uint, unsigned, float)
__CW_CAST(__int_as_float, float, int)
__CW_CAST(__uint_as_float, float, unsigned)
__CW_CAST(__double_as_longlong, long long, double)
__CW_CAST(__longlong_as_double, double, long long)
#undef __CW_CAST

inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __cw::bit_cast<double>(__cw::joined(low, high));
}
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

// Calls `macro(suffix, rounding, ...)` for each rounding.
#define __CW_EACH_ROUNDING(macro, ...)                                         \
  macro(_rn, __cw_math::Rounding::nearest __VA_OPT__(, ) __VA_ARGS__)          \
      macro(_rz, __cw_math::Rounding::towards_zero __VA_OPT__(, ) __VA_ARGS__) \
          macro(_rd, __cw_math::Rounding::down __VA_OPT__(, ) __VA_ARGS__)     \
              macro(_ru, __cw_math::Rounding::up __VA_OPT__(, ) __VA_ARGS__)

#define __CW_ARITHMETIC(suffix, rounding, Real, prefix)                                           \
  inline Real prefix##add##suffix(Real a, Real b) { return __cw_math::add<rounding>(a, b); }      \
  inline Real prefix##sub##suffix(Real a, Real b) { return __cw_math::subtract<rounding>(a, b); } \
  inline Real prefix##mul##suffix(Real a, Real b) { return __cw_math::multiply<rounding>(a, b); } \
  inline Real prefix##div##suffix(Real a, Real b) { return __cw_math::divide<rounding>(a, b); }   \
  inline Real prefix##rcp##suffix(Real x) { return __cw_math::divide<rounding>(Real(1), x); }     \
  inline Real prefix##sqrt##suffix(Real x) { return __cw_math::square_root<rounding>(x); }
__CW_EACH_ROUNDING(__CW_ARITHMETIC, float, __f)
__CW_EACH_ROUNDING(__CW_ARITHMETIC, double, __d)
#undef __CW_ARITHMETIC

#define __CW_FUSED(suffix, rounding, name)               \
  inline float name##suffix(float a, float b, float c) { \
    return __cw_math::multiply_add<rounding>(a, b, c);   \
  }
__CW_EACH_ROUNDING(__CW_FUSED, __fmaf)
__CW_EACH_ROUNDING(__CW_FUSED, __fmaf_ieee)
#undef __CW_FUSED

inline float __frsqrt_rn(float x) { return __cw_math::rsqrt(x); }
inline double __fma_rn(double a, double b, double c) { return __cw_math::fma(a, b, c); }
#define __CW_NO_FUSED(name)                                                      \
  __CW_REFUSED(#name " is not supported; a double's fma only rounds to nearest") \
  double name(double, double, double);
__CW_NO_FUSED(__fma_rz)
__CW_NO_FUSED(__fma_rd)
__CW_NO_FUSED(__fma_ru)
#undef __CW_NO_FUSED

// The IR's conversions saturate, and make 0 of a NaN.
#define __CW_TO_INTEGER(suffix, rounding, Real, name, Integer)     \
  inline Integer __##Real##2##name##suffix(Real x) {               \
    return static_cast<Integer>(__cw_math::to_whole<rounding>(x)); \
  }
#define __CW_TO_REAL(suffix, rounding, Real, name, Source) \
  inline Real __##name##2##Real##suffix(Source x) { return __cw_math::convert<rounding, Real>(x); }
#define __CW_CONVERSIONS(name, Integer)                      \
  __CW_EACH_ROUNDING(__CW_TO_INTEGER, float, name, Integer)  \
  __CW_EACH_ROUNDING(__CW_TO_INTEGER, double, name, Integer) \
  __CW_EACH_ROUNDING(__CW_TO_REAL, float, name, Integer)
__CW_CONVERSIONS(int, int)
__CW_CONVERSIONS(uint, unsigned)
__CW_CONVERSIONS(ll, long long)
__CW_CONVERSIONS(ull, unsigned long long)
__CW_EACH_ROUNDING(__CW_TO_REAL, double, ll, long long)
__CW_EACH_ROUNDING(__CW_TO_REAL, double, ull, unsigned long long)
__CW_EACH_ROUNDING(__CW_TO_REAL, float, double, double)
#undef __CW_CONVERSIONS
#undef __CW_TO_REAL
#undef __CW_TO_INTEGER
