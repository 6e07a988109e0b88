// What MLX puts in scope for the body of a custom kernel. Apple's compiler reads this file too.
#pragma once

#include <crosswarp/mlx_complex.h>
#include <crosswarp/mlx_functions.h>

#include <metal_stdlib>

using namespace metal;

typedef half float16_t;
typedef bfloat bfloat16_t;

#define MLX_MTL_PRAGMA_UNROLL _Pragma("clang loop unroll(full)")

inline uint16_t bfloat16_to_uint16(bfloat16_t x) { return as_type<uint16_t>(x); }
inline bfloat16_t uint16_to_bfloat16(uint16_t x) { return as_type<bfloat16_t>(x); }

/// `max` and `min` are infinite where T has infinities.
template <class T>
struct Limits {
  static constexpr constant T finite_max = numeric_limits<T>::max();
  static constexpr constant T finite_min = numeric_limits<T>::min();
  static constexpr constant T max = finite_max;
  static constexpr constant T min = finite_min;
};
#define CROSSWARP_REAL_LIMITS(T)                                        \
  template <>                                                           \
  struct Limits<T> {                                                    \
    static constexpr constant T finite_max = numeric_limits<T>::max();  \
    static constexpr constant T finite_min = -numeric_limits<T>::max(); \
    static constexpr constant T max = numeric_limits<T>::infinity();    \
    static constexpr constant T min = -numeric_limits<T>::infinity();   \
  };
CROSSWARP_REAL_LIMITS(half)
CROSSWARP_REAL_LIMITS(bfloat)
CROSSWARP_REAL_LIMITS(float)
#undef CROSSWARP_REAL_LIMITS
template <>
struct Limits<complex64_t> {
  static constexpr constant complex64_t max = complex64_t(INFINITY, INFINITY);
  static constexpr constant complex64_t min = complex64_t(-INFINITY, -INFINITY);
};

template <class T, class U>
inline T ceildiv(T count, U divisor) {
  return (count + divisor - 1) / divisor;
}

/// The offset of the element that comes `index`th in row-major order.
template <class Offset = int64_t>
inline Offset elem_to_loc(Offset index, constant int* shape, constant int64_t* strides, int ndim) {
  // With the last axis apart, the loop is the same for most of a SIMD group's threads.
  const int length = ndim > 0 ? shape[ndim - 1] : 1;
  const Offset step = ndim > 0 ? Offset(strides[ndim - 1]) : 0;
  Offset offset = index % length * step;
  index /= length;
  for (int axis = ndim - 2; axis > 0; --axis) {
    offset += index % shape[axis] * Offset(strides[axis]);
    index /= shape[axis];
  }
  return ndim > 1 ? offset + index * Offset(strides[0]) : offset;
}

// In the forms below, x runs along the last axis and y along the one before it.

template <class Offset = int64_t>
inline Offset elem_to_loc_1(uint at, constant int64_t& stride) {
  return at * Offset(stride);
}

template <class Offset = int64_t>
inline Offset elem_to_loc_2(uint2 at, constant int64_t* strides) {
  return at.y * Offset(strides[0]) + at.x * Offset(strides[1]);
}

template <class Offset = int64_t>
inline Offset elem_to_loc_3(uint3 at, constant int64_t* strides) {
  return at.z * Offset(strides[0]) + elem_to_loc_2<Offset>(uint2(at.x, at.y), strides + 1);
}

/// z counts through all the other axes.
template <class Offset = int64_t>
inline Offset elem_to_loc(uint3 at, constant int* shape, constant int64_t* strides, int ndim) {
  return elem_to_loc<Offset>(Offset(at.z), shape, strides, ndim - 2) +
         elem_to_loc_2<Offset>(uint2(at.x, at.y), strides + ndim - 2);
}
