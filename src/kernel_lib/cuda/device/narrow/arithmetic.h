// Arithmetic, comparisons and maths of a 16-bit float type, computed in float. Read once for each
// type. Each macro declares a function, and the one that applies it to both halves of pairs.

#define __CW_OF_ONE(name, pair_name, ...) \
  inline __Single name(__Single single) { \
    const float a = single;               \
    return __VA_ARGS__;                   \
  }                                       \
  inline __Pair pair_name(__Pair a) { return {name(a.x), name(a.y)}; }
#define __CW_OF_TWO(name, pair_name, ...)                 \
  inline __Single name(__Single first, __Single second) { \
    const float a = first, b = second;                    \
    return __VA_ARGS__;                                   \
  }                                                       \
  inline __Pair pair_name(__Pair a, __Pair b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __CW_OF_THREE(name, pair_name, ...)                                        \
  inline __Single name(__Single a, __Single b, __Single c) { return __VA_ARGS__; } \
  inline __Pair pair_name(__Pair a, __Pair b, __Pair c) {                          \
    return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                             \
  }

#define __CW_OPERATION(name, sign)                                   \
  __CW_OF_TWO(__h##name, __h##name##2, a sign b)                     \
  __CW_OF_TWO(__h##name##_rn, __h##name##2_rn, __f##name##_rn(a, b)) \
  __CW_OF_TWO(__h##name##_sat, __h##name##2_sat, __saturatef(a sign b))
__CW_OPERATION(add, +)
__CW_OPERATION(sub, -)
__CW_OPERATION(mul, *)
__CW_OF_TWO(__hdiv, __h2div, a / b)
__CW_OF_TWO(__hmin, __hmin2, fminf(a, b))
__CW_OF_TWO(__hmax, __hmax2, fmaxf(a, b))
__CW_OF_TWO(__hmin_nan, __hmin2_nan, (isnan(a) | isnan(b)) ? a + b : fminf(a, b))
__CW_OF_TWO(__hmax_nan, __hmax2_nan, (isnan(a) | isnan(b)) ? a + b : fmaxf(a, b))
__CW_OF_ONE(__habs, __habs2, fabsf(a))
__CW_OF_ONE(__hneg, __hneg2, -a)
__CW_OF_THREE(__hfma, __hfma2, __Single(__builtin_elementwise_fma(a.__value, b.__value, c.__value)))
__CW_OF_THREE(__hfma_sat, __hfma2_sat, __saturatef(__hfma(a, b, c)))
__CW_OF_THREE(__hfma_relu, __hfma2_relu, __cw_math::at_least(float(__hfma(a, b, c)), 0.0f))

// The pairs are complex numbers.
inline __Pair __hcmadd(__Pair a, __Pair b, __Pair c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __CW_MATHS(name) __CW_OF_ONE(h##name, h2##name, name##f(a))
__CW_MATHS(floor)
__CW_MATHS(ceil)
__CW_MATHS(trunc)
__CW_MATHS(rint)
__CW_MATHS(sqrt)
__CW_MATHS(rsqrt)
__CW_MATHS(exp)
__CW_MATHS(exp2)
__CW_MATHS(exp10)
__CW_MATHS(log)
__CW_MATHS(log2)
__CW_MATHS(log10)
__CW_MATHS(sin)
__CW_MATHS(cos)
__CW_MATHS(tanh)
__CW_OF_ONE(htanh_approx, h2tanh_approx, tanhf(a))
__CW_OF_ONE(hrcp, h2rcp, 1.0f / a)

inline bool __hisnan(__Single x) { return isnan(float(x)); }
inline int __hisinf(__Single x) { return isinf(float(x)) ? (float(x) < 0 ? -1 : 1) : 0; }
inline __Pair __hisnan2(__Pair a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; }

// For pairs: 1 or 0 in each half, a mask of bits, and whether it holds in both.
#define __CW_COMPARISON(name, ...)                                            \
  inline bool __h##name(__Single first, __Single second) {                    \
    const float a = first, b = second;                                        \
    return __VA_ARGS__;                                                       \
  }                                                                           \
  inline __Pair __h##name##2(__Pair a, __Pair b) {                            \
    return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};          \
  }                                                                           \
  inline unsigned __h##name##2_mask(__Pair a, __Pair b) {                     \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  inline bool __hb##name##2(__Pair a, __Pair b) {                             \
    return __h##name(a.x, b.x) & __h##name(a.y, b.y);                         \
  }
// The forms that end in `u` hold for a NaN.
#define __CW_RELATION(name, ...)     \
  __CW_COMPARISON(name, __VA_ARGS__) \
  __CW_COMPARISON(name##u, (__VA_ARGS__) | isnan(a) | isnan(b))
__CW_RELATION(eq, a == b)
__CW_RELATION(ne, (a < b) | (a > b))
__CW_RELATION(lt, a < b)
__CW_RELATION(le, a <= b)
__CW_RELATION(gt, a > b)
__CW_RELATION(ge, a >= b)

#undef __CW_RELATION
#undef __CW_COMPARISON
#undef __CW_MATHS
#undef __CW_OPERATION
#undef __CW_OF_THREE
#undef __CW_OF_TWO
#undef __CW_OF_ONE
