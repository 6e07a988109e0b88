// The functions that floats and integers share: abs, and those that pick among their arguments.
#pragma once

#include <functions/componentwise.h>

namespace metal {

template <class T>
constexpr T __cw_abs(T x) {
  if constexpr (__is_floating_point(T)) {
    return __builtin_fabsf(x);
  } else {
    return x < 0 ? T(0ul - x) : x;
  }
}

// A NaN loses to a number in every mode, as it does on Apple's GPUs.
template <class T>
constexpr T __cw_min(T x, T y) {
  if constexpr (__is_floating_point(T)) {
    return __builtin_fminf(x, y);
  } else {
    return y < x ? y : x;
  }
}

template <class T>
constexpr T __cw_max(T x, T y) {
  if constexpr (__is_floating_point(T)) {
    return __builtin_fmaxf(x, y);
  } else {
    return x < y ? y : x;
  }
}

template <class T>
constexpr T __cw_min3(T x, T y, T z) {
  return __cw_min(__cw_min(x, y), z);
}

template <class T>
constexpr T __cw_max3(T x, T y, T z) {
  return __cw_max(__cw_max(x, y), z);
}

template <class T>
constexpr T __cw_median3(T x, T y, T z) {
  return __cw_max(__cw_min(x, y), __cw_min(__cw_max(x, y), z));
}

template <class T>
constexpr T __cw_clamp(T x, T low, T high) {
  return __cw_min(__cw_max(x, low), high);
}

__CW_NUMERIC(abs, 1, __cw_abs)
__CW_NUMERIC(min, 2, __cw_min)
__CW_NUMERIC(max, 2, __cw_max)
__CW_NUMERIC(min3, 3, __cw_min3)
__CW_NUMERIC(max3, 3, __cw_max3)
__CW_NUMERIC(median3, 3, __cw_median3)
__CW_NUMERIC(clamp, 3, __cw_clamp)

// Also names functions as `fast::` and `precise::` ones, where the two do not differ.
#define __CW_IN_BOTH_MODES(...) \
  namespace fast {              \
  using __VA_ARGS__;            \
  }                             \
  namespace precise {           \
  using __VA_ARGS__;            \
  }

__CW_IN_BOTH_MODES(metal::abs, metal::min, metal::max, metal::min3, metal::max3, metal::median3,
                   metal::clamp)

}  // namespace metal
