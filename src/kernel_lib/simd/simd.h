// The names that Metal code shares with host code.
#pragma once

#include <metal_stdlib>

namespace simd = metal;

#define __CW_VECTOR_NAME(T, N) \
  typedef T##N simd_##T##N;    \
  typedef T##N vector_##T##N;  \
  typedef packed_##T##N simd_packed_##T##N;
#define __CW_VECTOR_NAMES(T) __CW_VECTOR_NAME(T, 2) __CW_VECTOR_NAME(T, 3) __CW_VECTOR_NAME(T, 4)
#define __CW_MATRIX_NAME(name)     \
  typedef metal::name simd_##name; \
  typedef metal::name matrix_##name;
#define __CW_MATRIX_NAMES(T, C) \
  __CW_MATRIX_NAME(T##C##x2) __CW_MATRIX_NAME(T##C##x3) __CW_MATRIX_NAME(T##C##x4)

__CW_VECTOR_NAMES(char)
__CW_VECTOR_NAMES(uchar)
__CW_VECTOR_NAMES(short)
__CW_VECTOR_NAMES(ushort)
__CW_VECTOR_NAMES(int)
__CW_VECTOR_NAMES(uint)
__CW_VECTOR_NAMES(long)
__CW_VECTOR_NAMES(ulong)
__CW_VECTOR_NAMES(half)
__CW_VECTOR_NAMES(float)
__CW_MATRIX_NAMES(half, 2)
__CW_MATRIX_NAMES(half, 3)
__CW_MATRIX_NAMES(half, 4)
__CW_MATRIX_NAMES(float, 2)
__CW_MATRIX_NAMES(float, 3)
__CW_MATRIX_NAMES(float, 4)

#undef __CW_MATRIX_NAMES
#undef __CW_MATRIX_NAME
#undef __CW_VECTOR_NAMES
#undef __CW_VECTOR_NAME
