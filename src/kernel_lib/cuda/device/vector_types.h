// CUDA's vector types: plain structures, with no operators.
#pragma once

#define __CW_VECTOR4(name, Scalar, alignment) \
  struct alignas(alignment) name {            \
    Scalar x, y, z, w;                        \
  };                                          \
  constexpr name make_##name(Scalar x, Scalar y, Scalar z, Scalar w) { return {x, y, z, w}; }

#define __CW_VECTORS(name, Scalar)                                                     \
  struct name##1 { Scalar x; };                                                        \
  struct alignas(2 * sizeof(Scalar)) name##2 { Scalar x, y; };                         \
  struct name##3 { Scalar x, y, z; };                                                  \
  constexpr name##1 make_##name##1(Scalar x) { return {x}; }                           \
  constexpr name##2 make_##name##2(Scalar x, Scalar y) { return {x, y}; }              \
  constexpr name##3 make_##name##3(Scalar x, Scalar y, Scalar z) { return {x, y, z}; } \
  __CW_VECTOR4(name##4, Scalar, sizeof(Scalar) < 4 ? 4 * sizeof(Scalar) : 16)

#define __CW_WIDE_VECTORS(name, Scalar) \
  __CW_VECTORS(name, Scalar)            \
  __CW_VECTOR4(name##4_16a, Scalar, 16) \
  __CW_VECTOR4(name##4_32a, Scalar, 32)

__CW_VECTORS(char, signed char)
__CW_VECTORS(uchar, unsigned char)
__CW_VECTORS(short, short)
__CW_VECTORS(ushort, unsigned short)
__CW_VECTORS(int, int)
__CW_VECTORS(uint, unsigned)
__CW_VECTORS(float, float)
__CW_WIDE_VECTORS(long, long)
__CW_WIDE_VECTORS(ulong, unsigned long)
__CW_WIDE_VECTORS(longlong, long long)
__CW_WIDE_VECTORS(ulonglong, unsigned long long)
__CW_WIDE_VECTORS(double, double)

#undef __CW_WIDE_VECTORS
#undef __CW_VECTORS
#undef __CW_VECTOR4

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
