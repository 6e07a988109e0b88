// A comment with a colon starts a piece, which `a b.c` has written if `a` is used, or `b` and `c`.
// The files' pieces keep their order, so each follows those that it uses. library.cpp gives that order,
// and each file's namespace.

//: cuda_shift_left
// A count of the width or more moves every bit out. Metal's << and >> take it modulo the width.
template <class T, class N>
constexpr auto cuda_shift_left(T x, N count) -> decltype(+x) {
  return uint(count) < 8 * sizeof(+x) ? x << count : 0;
}

//: cuda_shift_right
// A count of the width or more moves every bit out. Metal's >> takes it modulo the width.
template <class T, class N>
constexpr auto cuda_shift_right(T x, N count) -> decltype(+x) {
  return uint(count) < 8 * sizeof(+x) ? x >> count : x >> (8 * sizeof(+x) - 1) >> 1;
}

//: cuda_wrapping
// On its way to 8 or 16 bits, CUDA saturates a float to 32, and then keeps the lowest.
template <class To, class From>
auto cuda_wrapping(From x) {
  constexpr bool wraps = is_integral_v<To> && sizeof(To) < 4 && !is_same_v<To, bool> && !is_integral_v<From>;
  return conditional_t<wraps, conditional_t<is_signed_v<To>, int, uint>, From>(x);
}

//: __ffs
inline int __ffs(int x) { return x == 0 ? 0 : ctz(x) + 1; }

//: __ffsll
inline int __ffsll(long x) { return x == 0 ? 0 : int(ctz(x)) + 1; }

//: __mul24
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }

//: __umul24
inline uint __umul24(uint a, uint b) { return (a & 0xffffff) * (b & 0xffffff); }

//: __sad
inline uint __sad(int a, int b, uint sum) { return sum + absdiff(a, b); }

//: __usad
inline uint __usad(uint a, uint b, uint sum) { return sum + absdiff(a, b); }

//: __byte_perm
inline uint __byte_perm(uint low, uint high, uint selector) {
  uint result = 0;
  for (int i = 0; i < 4; ++i) {
    const uint source = selector >> 4 * i;
    result |= ((source & 4 ? high : low) >> 8 * (source & 3) & 0xff) << 8 * i;
  }
  return result;
}

//: __funnelshift_l
inline uint __funnelshift_l(uint low, uint high, uint shift) {
  return uint((ulong(high) << 32 | low) << (shift & 31) >> 32);
}

//: __funnelshift_r
inline uint __funnelshift_r(uint low, uint high, uint shift) {
  return uint((ulong(high) << 32 | low) >> (shift & 31));
}

//: __funnelshift_lc
inline uint __funnelshift_lc(uint low, uint high, uint shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}

//: __funnelshift_rc
inline uint __funnelshift_rc(uint low, uint high, uint shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

//: __fns
inline uint __fns(uint bits, uint base, int offset) {
  if (offset == 0) return bits >> base & 1 ? base : ~0u;
  const int stride = offset > 0 ? 1 : -1;
  for (; base < 32; base += stride) {
    if (bits >> base & 1) offset -= stride;
    if (offset == 0) return base;
  }
  return ~0u;
}

//: __dp4a
inline int __dp4a(char4 a, char4 b, int sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
inline uint __dp4a(uchar4 a, uchar4 b, uint sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
inline int __dp4a(int a, int b, int sum) { return __dp4a(as_type<char4>(a), as_type<char4>(b), sum); }
inline uint __dp4a(uint a, uint b, uint sum) {
  return __dp4a(as_type<uchar4>(a), as_type<uchar4>(b), sum);
}

//: __dp2a_lo __dp2a_hi
#define CUDA_DP2A(name, first, second, Word, Shorts, Bytes)                     \
  inline Word name(Shorts a, Bytes b, Word sum) {                               \
    return sum + a.x * b.first + a.y * b.second;                                \
  }                                                                             \
  inline Word name(Word a, Word b, Word sum) {                                  \
    return name(as_type<Shorts>(a), as_type<Bytes>(b), sum);                    \
  }
CUDA_DP2A(__dp2a_lo, x, y, int, short2, char4)
CUDA_DP2A(__dp2a_lo, x, y, uint, ushort2, uchar4)
CUDA_DP2A(__dp2a_hi, z, w, int, short2, char4)
CUDA_DP2A(__dp2a_hi, z, w, uint, ushort2, uchar4)

//: cuda_swap_bytes
template <class T>
T cuda_swap_bytes(T x) {
  T result = 0;
  for (uint i = 0; i < sizeof(T); ++i, x >>= 8) result = result << 8 | (x & 0xff);
  return result;
}

//: cuda_sum
inline uint cuda_sum(uchar4 parts) { return parts.x + parts.y + parts.z + parts.w; }
inline uint cuda_sum(ushort2 parts) { return parts.x + parts.y; }

//: cuda_average
// A half rounds away from zero.
template <class T>
T cuda_average(T a, T b) { return select(rhadd(a, b), hadd(a, b), hadd(a, b) < T(0)); }

//: cuda_saturating_abs
template <class T>
T cuda_saturating_abs(T x) { return max(x, subsat(T(0), x)); }

//: cuda_min_and_which cuda_max_and_which
#define CUDA_AND_WHICH(name, extreme, relation)       \
  template <class T, class Pointer>                   \
  T name(T a, T b, Pointer is_first) {                \
    *is_first = a relation b;                         \
    return extreme(a, b);                             \
  }                                                   \
  template <class T, class High, class Low>           \
  T name(T a, T b, High high, Low low) {              \
    *high = a.y relation b.y;                         \
    *low = a.x relation b.x;                          \
    return extreme(a, b);                             \
  }
CUDA_AND_WHICH(cuda_min_and_which, min, <=)
CUDA_AND_WHICH(cuda_max_and_which, max, >=)

//: cuda_vector1
template <class T>
struct cuda_vector1 {
  T x;
};

//: cuda_raw
// The bits of a 16-bit float, or of a pair.
template <class T>
struct alignas(T) cuda_raw {
  ushort x;

  cuda_raw() = default;
  template <class Bits>
  constexpr cuda_raw(Bits bits) : x(bits) {}
  cuda_raw(T value) : x(as_type<ushort>(value)) {}
  operator T() const { return as_type<T>(x); }
};
template <class T>
struct alignas(4) cuda_raw<vec<T, 2>> {
  ushort x, y;

  cuda_raw() = default;
  constexpr cuda_raw(ushort low, ushort high) : x(low), y(high) {}
  cuda_raw(vec<T, 2> pair) : x(as_type<ushort2>(pair).x), y(as_type<ushort2>(pair).y) {}
  operator vec<T, 2>() const { return as_type<vec<T, 2>>(ushort2(x, y)); }
};

//: __fadd_rn
inline float __fadd_rn(float a, float b) { return a + b; }

//: __fsub_rn
inline float __fsub_rn(float a, float b) { return a - b; }

//: __fmul_rn
inline float __fmul_rn(float a, float b) { return a * b; }

//: __fdiv_rn
inline float __fdiv_rn(float a, float b) { return a / b; }

//: __hadd_rn
template <class T>
T __hadd_rn(T a, T b) { return a + b; }

//: __hsub_rn
template <class T>
T __hsub_rn(T a, T b) { return a - b; }

//: __hmul_rn
template <class T>
T __hmul_rn(T a, T b) { return a * b; }

//: cuda_half_fma
inline half cuda_half_fma(half a, half b, half c) { return fma(a, b, c); }
inline half2 cuda_half_fma(half2 a, half2 b, half2 c) { return fma(a, b, c); }
inline bfloat cuda_half_fma(bfloat a, bfloat b, bfloat c) {
  return bfloat(fma(float(a), float(b), float(c)));
}
inline bfloat2 cuda_half_fma(bfloat2 a, bfloat2 b, bfloat2 c) {
  return bfloat2(fma(float2(a), float2(b), float2(c)));
}

//: __hcmadd
// The pairs are complex numbers.
template <class T>
T __hcmadd(T a, T b, T c) {
  return cuda_half_fma(T(-a.y, a.y), T(b.y, b.x), cuda_half_fma(T(a.x), b, c));
}

//: cuda_differs
// It is false for a NaN.
template <class T>
auto cuda_differs(T a, T b) { return (a < b) != (a > b); }

//: cuda_infinite_sign
inline int cuda_infinite_sign(float x) { return isinf(x) ? (x < 0 ? -1 : 1) : 0; }

//: cuda_min_or_nan
template <class T>
T cuda_min_or_nan(T a, T b) { return select(fmin(a, b), a + b, isunordered(a, b)); }

//: cuda_max_or_nan
template <class T>
T cuda_max_or_nan(T a, T b) { return select(fmax(a, b), a + b, isunordered(a, b)); }

//: cuda_sat
// A NaN gives 0.
template <class T>
T cuda_sat(T x) { return fmin(fmax(x, T(0)), T(1)); }

//: cuda_relu
template <class T>
T cuda_relu(T x) { return select(x, T(0), x < T(0)); }

//: cuFloatComplex
using cuFloatComplex = float2;

//: cuCrealf
inline float cuCrealf(float2 z) { return z.x; }

//: cuCimagf
inline float cuCimagf(float2 z) { return z.y; }

//: cuConjf
inline float2 cuConjf(float2 z) { return float2(z.x, -z.y); }

//: cuCaddf
inline float2 cuCaddf(float2 a, float2 b) { return a + b; }

//: cuCsubf
inline float2 cuCsubf(float2 a, float2 b) { return a - b; }

//: cuCmulf
inline float2 cuCmulf(float2 a, float2 b) {
  return float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

//: cuCfmaf
inline float2 cuCfmaf(float2 a, float2 b, float2 c) {
  return float2(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);
}

//: cuCdivf
inline float2 cuCdivf(float2 a, float2 b) {
  const float scale = fabs(b.x) + fabs(b.y);
  b /= scale;
  return cuCmulf(a / scale, cuConjf(b)) / dot(b, b);
}


