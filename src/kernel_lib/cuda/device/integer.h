// Integer functions and intrinsics.
#pragma once

#include <cuda/device/basics.h>
#include <cuda/device/vector_types.h>

#define __CW_MIN_MAX(Result, First, Second)                                      \
  constexpr Result min(First a, Second b) { return __cw::lesser<Result>(a, b); } \
  constexpr Result max(First a, Second b) { return __cw::greater<Result>(a, b); }
#define __CW_ORDERED(Signed)                                      \
  __CW_MIN_MAX(Signed, Signed, Signed)                            \
  __CW_MIN_MAX(unsigned Signed, unsigned Signed, unsigned Signed) \
  __CW_MIN_MAX(unsigned Signed, unsigned Signed, Signed)          \
  __CW_MIN_MAX(unsigned Signed, Signed, unsigned Signed)          \
  constexpr Signed abs(Signed x) { return x < 0 ? -x : x; }
__CW_ORDERED(int)
__CW_ORDERED(long)
__CW_ORDERED(long long)
#undef __CW_ORDERED
#undef __CW_MIN_MAX

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
inline int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
inline unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
inline unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
inline unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
inline unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

namespace __cw {

inline unsigned long long joined(unsigned low, unsigned high) {
  return (unsigned long long)high << 32 | low;
}

// The position of the set bit that has `rank` others below it, by bisection.
inline unsigned set_bit_of_rank(unsigned bits, unsigned rank) {
  unsigned position = 0;
#pragma unroll
  for (unsigned step = 16; step != 0; step /= 2) {
    position += unsigned(__popc(bits & ((1u << (position + step)) - 1))) <= rank ? step : 0;
  }
  return position;
}

}  // namespace __cw

// The position of the offset-th set bit, counting up or down from `base`, or all ones.
inline unsigned __fns(unsigned bits, unsigned base, int offset) {
  if (offset == 0) return bits >> base & 1 ? base : ~0u;
  const unsigned reached = bits & (offset > 0 ? ~0u << base : ~0u >> (31 - base));
  const unsigned count = __popc(reached), steps = abs(offset);
  if (steps > count) return ~0u;
  return __cw::set_bit_of_rank(reached, offset > 0 ? steps - 1 : count - steps);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const unsigned source = selector >> 4 * i;
    result |= ((source & 4 ? high : low) >> 8 * (source & 3) & 0xff) << 8 * i;
  }
  return result;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return int((long long)a * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) {
  return unsigned((unsigned long long)a * b >> 32);
}
// From 32-bit halves, which vector units can multiply.
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  const unsigned long long a_low = unsigned(a), a_high = a >> 32;
  const unsigned long long b_low = unsigned(b), b_high = b >> 32;
  const unsigned long long middle = a_high * b_low + (a_low * b_low >> 32);
  return a_high * b_high + (middle >> 32) + ((a_low * b_high + unsigned(middle)) >> 32);
}
inline long long __mul64hi(long long a, long long b) {
  return __umul64hi(a, b) - (a >> 63 & b) - (b >> 63 & a);
}

inline int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
inline int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (max(a, b) - min(a, b)); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return sum + (max(a, b) - min(a, b));
}

#define __CW_DOT_PRODUCTS(Word, Bytes, Shorts)                                               \
  inline Word __dp4a(Bytes a, Bytes b, Word sum) {                                           \
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                              \
  }                                                                                          \
  inline Word __dp2a_lo(Shorts a, Bytes b, Word sum) { return sum + a.x * b.x + a.y * b.y; } \
  inline Word __dp2a_hi(Shorts a, Bytes b, Word sum) { return sum + a.x * b.z + a.y * b.w; } \
  __CW_DOT_OF_WORDS(__dp4a, Word, Bytes, Bytes)                                              \
  __CW_DOT_OF_WORDS(__dp2a_lo, Word, Shorts, Bytes)                                          \
  __CW_DOT_OF_WORDS(__dp2a_hi, Word, Shorts, Bytes)
#define __CW_DOT_OF_WORDS(name, Word, First, Second)                       \
  inline Word name(Word a, Word b, Word sum) {                             \
    return name(__cw::bit_cast<First>(a), __cw::bit_cast<Second>(b), sum); \
  }
__CW_DOT_PRODUCTS(int, char4, short2)
__CW_DOT_PRODUCTS(unsigned, uchar4, ushort2)
#undef __CW_DOT_OF_WORDS
#undef __CW_DOT_PRODUCTS
