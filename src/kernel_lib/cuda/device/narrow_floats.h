// Half and bfloat16. The headers in narrow/ are read once for each, with these macros set. Their
// functions stay in a namespace until the program includes cuda_fp16.h or cuda_bf16.h.
#pragma once

#include <cuda/device/maths.h>
#include <cuda/device/rounding.h>
#include <cuda/device/warp.h>

namespace __cw {

// A float with its last bit set if any was lost, which rounds again as x itself would.
template <class Source>
float rounded_to_odd(Source x) {
  if constexpr (sizeof(Source) <= 2 || __is_same(Source, float)) {
    return float(x);
  } else {
    using enum __cw_math::Rounding;
    const bool inexact = __cw_math::convert<down, float>(x) < __cw_math::convert<up, float>(x);
    return __uint_as_float(__float_as_uint(__cw_math::convert<towards_zero, float>(x)) | inexact);
  }
}

template <class Native, __cw_math::Rounding rounding = __cw_math::Rounding::nearest, class Source>
Native narrowed(Source source) {
  // An integer that a float cannot hold is beyond a half's range too.
  const float x =
      __is_integral(Source) && __is_same(Native, _Float16) ? float(source) : rounded_to_odd(source);
  const Native nearest = Native(x);
  if constexpr (rounding == __cw_math::Rounding::nearest) return nearest;
  const bool is_negative = __cw_math::has_sign_bit(x);
  const int steps = __cw_math::steps_from_nearest<rounding>(is_negative, x - float(nearest));
  return bit_cast<Native>(short(bit_cast<short>(nearest) + (is_negative ? -steps : steps)));
}

}  // namespace __cw

struct __half;
struct __nv_bfloat16;

#define __CW_NATIVE _Float16
#define __CW_OTHER __nv_bfloat16
#define __CW_TYPE(suffix) __half##suffix
#define __CW_NAME(prefix, suffix) prefix##half##suffix
#include <cuda/device/narrow/all.h>

#define __CW_NATIVE __bf16
#define __CW_OTHER __half
#define __CW_TYPE(suffix) __nv_bfloat16##suffix
#define __CW_NAME(prefix, suffix) prefix##bfloat16##suffix
#include <cuda/device/narrow/all.h>

inline __half::__half(__nv_bfloat16 x) : __half(float(x)) {}
inline __nv_bfloat16::__nv_bfloat16(__half x) : __nv_bfloat16(float(x)) {}

// Argument-dependent and qualified look-up pass over a using-directive, so whatever overloads a
// global name is declared again.
#define __CW_PUBLISH_FUNCTIONS(space)                                                         \
  using namespace space;                                                                      \
  using space::atomicAdd, space::__hadd, space::__shfl, space::__shfl_up, space::__shfl_down, \
      space::__shfl_xor, space::__shfl_sync, space::__shfl_up_sync, space::__shfl_down_sync,  \
      space::__shfl_xor_sync;
#define __CW_PUBLISH_OPERATORS(space)                                                              \
  using space::operator+, space::operator-, space::operator*, space::operator/, space::operator+=, \
      space::operator-=, space::operator*=, space::operator/=, space::operator++,                  \
      space::operator--, space::operator==, space::operator!=, space::operator<, space::operator>, \
      space::operator<=, space::operator>=;
