// Conversions to and from a 16-bit float type. Read once for each type.

inline __Single __CW_NAME(__float2, )(float x) { return x; }
inline __Single __CW_NAME(__double2, )(double x) { return x; }
inline float __CW_NAME(__, 2float)(__Single x) { return x; }
inline signed char __CW_NAME(__, 2char_rz)(__Single x) { return (signed char)float(x); }
inline unsigned char __CW_NAME(__, 2uchar_rz)(__Single x) { return (unsigned char)float(x); }

#define __CW_FROM(suffix, rounding, name, Source)              \
  inline __Single __CW_NAME(__##name##2, suffix)(Source x) {   \
    return __Single(__cw::narrowed<__CW_NATIVE, rounding>(x)); \
  }
#define __CW_TO(suffix, rounding, name, Integer)                          \
  inline Integer __CW_NAME(__, 2##name##suffix)(__Single x) {             \
    return static_cast<Integer>(__cw_math::to_whole<rounding>(float(x))); \
  }
#define __CW_BOTH_WAYS(name, Integer)          \
  __CW_EACH_ROUNDING(__CW_FROM, name, Integer) \
  __CW_EACH_ROUNDING(__CW_TO, name, Integer)
__CW_EACH_ROUNDING(__CW_FROM, float, float)
__CW_BOTH_WAYS(short, short)
__CW_BOTH_WAYS(ushort, unsigned short)
__CW_BOTH_WAYS(int, int)
__CW_BOTH_WAYS(uint, unsigned)
__CW_BOTH_WAYS(ll, long long)
__CW_BOTH_WAYS(ull, unsigned long long)
#undef __CW_BOTH_WAYS
#undef __CW_TO
#undef __CW_FROM

inline short __CW_NAME(__, _as_short)(__Single x) { return __cw::bit_cast<short>(x.__value); }
inline unsigned short __CW_NAME(__, _as_ushort)(__Single x) { return __Single::__Raw(x).x; }
inline __Single __CW_NAME(__ushort_as_, )(unsigned short bits) { return __Single::__Raw{bits}; }
inline __Single __CW_NAME(__short_as_, )(short bits) { return __CW_NAME(__ushort_as_, )(bits); }

inline __Pair __CW_NAME(make_, 2)(__Single low, __Single high) { return {low, high}; }
inline __Pair __CW_NAME(__halves2, 2)(__Single low, __Single high) { return {low, high}; }
inline __Pair __CW_NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
inline __Pair __CW_NAME(__float22, 2_rn)(float2 both) { return {both.x, both.y}; }
inline __Pair __CW_NAME(__float2, 2_rn)(float both) { return {both, both}; }
inline float2 __CW_NAME(__, 22float2)(__Pair both) { return {both.x, both.y}; }

#define __CW_TWICE(prefix) __CW_NAME(prefix##2, 2)
#define __CW_EXPANDED_TWICE(prefix) __CW_TWICE(prefix)
inline __Pair __CW_EXPANDED_TWICE(__CW_NAME(__, ))(__Single both) { return {both, both}; }
#undef __CW_EXPANDED_TWICE
#undef __CW_TWICE

inline float __low2float(__Pair pair) { return pair.x; }
inline float __high2float(__Pair pair) { return pair.y; }
inline __Single __CW_NAME(__low2, )(__Pair pair) { return pair.x; }
inline __Single __CW_NAME(__high2, )(__Pair pair) { return pair.y; }
inline __Pair __CW_NAME(__low2, 2)(__Pair pair) { return {pair.x, pair.x}; }
inline __Pair __CW_NAME(__high2, 2)(__Pair pair) { return {pair.y, pair.y}; }
inline __Pair __CW_NAME(__lows2, 2)(__Pair a, __Pair b) { return {a.x, b.x}; }
inline __Pair __CW_NAME(__highs2, 2)(__Pair a, __Pair b) { return {a.y, b.y}; }
inline __Pair __lowhigh2highlow(__Pair pair) { return {pair.y, pair.x}; }
