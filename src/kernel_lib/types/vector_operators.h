// The operators of vectors. As friends of a base class, they cost other types' code nothing.
#pragma once

#include <metal_type_traits>

namespace metal {

// Applies an expression to each component, written `i(v)`, with no loop left for short vectors.
#define __CW_X(v) v.x
#define __CW_Y(v) v.y
#define __CW_Z(v) v.z
#define __CW_W(v) v.w
#define __CW_AT(v) v.__components[index]
#define __CW_EACH(statement, ...)                                            \
  if constexpr (N >= 2 && N <= 4) {                                          \
    statement(__CW_X, __VA_ARGS__);                                          \
    statement(__CW_Y, __VA_ARGS__);                                          \
    if constexpr (N >= 3) statement(__CW_Z, __VA_ARGS__);                    \
    if constexpr (N == 4) statement(__CW_W, __VA_ARGS__);                    \
  } else {                                                                   \
    for (int index = 0; index < N; ++index) statement(__CW_AT, __VA_ARGS__); \
  }

#define __CW_APPLY_1(i, op) i(result) = op i(a)
#define __CW_APPLY_2(i, op) i(result) = i(a) op i(b)
// A shift count is taken modulo the component's width, not that of the promoted type.
#define __CW_APPLY_SHIFT(i, op) i(result) = i(a) op(i(b) & (8 * sizeof(T) - 1))

#define __CW_UNARY(Result, op)                                      \
  template <class T, int N>                                         \
  friend constexpr vec<Result, N> operator op(packed_vec<T, N> a) { \
    vec<Result, N> result;                                          \
    __CW_EACH(__CW_APPLY_1, op)                                     \
    return result;                                                  \
  }
#define __CW_BINARY(Result, op, apply)                                                    \
  template <class T, int N>                                                               \
  friend constexpr vec<Result, N> operator op(packed_vec<T, N> a, __cw_like<T, N> b) {    \
    vec<Result, N> result;                                                                \
    __CW_EACH(apply, op)                                                                  \
    return result;                                                                        \
  }                                                                                       \
  template <class T, int N>                                                               \
  friend constexpr vec<Result, N> operator op(type_identity_t<T> a, packed_vec<T, N> b) { \
    return packed_vec<T, N>(a) op b;                                                      \
  }
#define __CW_ARITHMETIC(op, apply)                                                               \
  __CW_BINARY(T, op, apply)                                                                      \
  template <class T, int N>                                                                      \
  friend constexpr packed_vec<T, N>& operator op## = (packed_vec<T, N> & a, __cw_like<T, N> b) { \
    return a = a op b;                                                                           \
  }
// C++20 would otherwise prefer `scalar == vector` reversed, and then refuse its result's type.
#define __CW_EQUALITY(op)                                                               \
  __CW_BINARY(bool, op, __CW_APPLY_2)                                                   \
  template <class T, int N>                                                             \
  friend constexpr vec<bool, N> operator op(packed_vec<T, N> a, type_identity_t<T> b) { \
    return a op packed_vec<T, N>(b);                                                    \
  }
#define __CW_STEP(op, assignment)                                       \
  template <class T, int N>                                             \
  friend constexpr packed_vec<T, N>& operator op(packed_vec<T, N>& a) { \
    return a assignment T(1);                                           \
  }                                                                     \
  template <class T, int N>                                             \
  friend constexpr vec<T, N> operator op(packed_vec<T, N>& a, int) {    \
    const vec<T, N> before = a;                                         \
    op a;                                                               \
    return before;                                                      \
  }
#define __CW_SHIFT_BY_OTHER_TYPE(op)                                               \
  template <class T, class U, int N>                                               \
    requires(!__is_same(T, U))                                                     \
  friend constexpr vec<T, N> operator op(packed_vec<T, N> a, packed_vec<U, N> b) { \
    return a op packed_vec<T, N>(b);                                               \
  }

// The second operand: a vector of the first one's type, or anything that converts to that.
template <class T, int N>
using __cw_like = type_identity_t<packed_vec<T, N>>;

struct __cw_operators {
  __CW_UNARY(T, +)
  __CW_UNARY(T, -)
  __CW_UNARY(T, ~)
  __CW_UNARY(bool, !)
  __CW_ARITHMETIC(+, __CW_APPLY_2)
  __CW_ARITHMETIC(-, __CW_APPLY_2)
  __CW_ARITHMETIC(*, __CW_APPLY_2)
  __CW_ARITHMETIC(/, __CW_APPLY_2)
  __CW_ARITHMETIC(%, __CW_APPLY_2)
  __CW_ARITHMETIC(&, __CW_APPLY_2)
  __CW_ARITHMETIC(|, __CW_APPLY_2)
  __CW_ARITHMETIC(^, __CW_APPLY_2)
  __CW_ARITHMETIC(<<, __CW_APPLY_SHIFT)
  __CW_SHIFT_BY_OTHER_TYPE(<<)
  __CW_ARITHMETIC(>>, __CW_APPLY_SHIFT)
  __CW_SHIFT_BY_OTHER_TYPE(>>)
  __CW_EQUALITY(==)
  __CW_EQUALITY(!=)
  __CW_BINARY(bool, <, __CW_APPLY_2)
  __CW_BINARY(bool, <=, __CW_APPLY_2)
  __CW_BINARY(bool, >, __CW_APPLY_2)
  __CW_BINARY(bool, >=, __CW_APPLY_2)
  __CW_BINARY(bool, &&, __CW_APPLY_2)
  __CW_BINARY(bool, ||, __CW_APPLY_2)
  __CW_STEP(++, +=)
  __CW_STEP(--, -=)
};

#undef __CW_SHIFT_BY_OTHER_TYPE
#undef __CW_STEP
#undef __CW_EQUALITY
#undef __CW_ARITHMETIC
#undef __CW_BINARY
#undef __CW_UNARY
#undef __CW_APPLY_SHIFT
#undef __CW_APPLY_2
#undef __CW_APPLY_1

}  // namespace metal
