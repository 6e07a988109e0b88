#pragma once

#define NULL __null
#define METAL_FUNC inline
#define METAL_INTERNAL inline
#define METAL_ASSERT(condition) ((void)0)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef __bf16 bfloat;

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
typedef long ptrdiff_t;
typedef unsigned long size_t;

/// Reads the bits of `value` as another type of the same size.
template <class To, class From>
constexpr To as_type(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
  return __builtin_bit_cast(To, value);
}

/// `static_cast`, also between half and bfloat, where C++ has no conversion.
template <class To, class From>
constexpr To __cw_convert(From value) {
  if constexpr (__is_floating_point(From) && sizeof(From) == 2 && !__is_same(From, To)) {
    return static_cast<To>(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

namespace metal {

using ::as_type;
using ::bfloat, ::half, ::uchar, ::uint, ::ulong, ::ushort;
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using ::intptr_t, ::ptrdiff_t, ::size_t, ::uintptr_t;
typedef decltype(nullptr) nullptr_t;

template <class T, int N>
struct vec;
template <class T, int N>
struct packed_vec;
template <class T, int Columns, int Rows = Columns>
struct matrix;

}  // namespace metal
