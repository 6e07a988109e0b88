// Apple's compiler reads this file too, so it keeps to C++14 and names each address space.
#pragma once

#include <metal_stdlib>

#define CROSSWARP_IF_NUMBER(T)                                   \
  class = metal::enable_if_t < metal::is_arithmetic<T>::value && \
          metal::is_convertible<T, float>::value >

/// MLX's complex number. It converts to a real type by dropping its imaginary part.
struct complex64_t {
  float real;
  float imag;

  constexpr complex64_t() thread : real(0), imag(0) {}
  constexpr complex64_t() threadgroup : real(0), imag(0) {}
  constexpr complex64_t(float re, float im) : real(re), imag(im) {}
  constexpr complex64_t(float2 parts) : real(parts.x), imag(parts.y) {}
  template <class T, CROSSWARP_IF_NUMBER(T)>
  constexpr complex64_t(T value) : real(float(value)), imag(0) {}

#define CROSSWARP_TO_REAL(space)             \
  template <class T, CROSSWARP_IF_NUMBER(T)> \
  constexpr operator T() const space {       \
    return T(real);                          \
  }
  CROSSWARP_TO_REAL(thread)
  CROSSWARP_TO_REAL(device)
  CROSSWARP_TO_REAL(constant)
  CROSSWARP_TO_REAL(threadgroup)
#undef CROSSWARP_TO_REAL
};

// Each operator also takes a real number on either side, which the conversions above would make
// ambiguous.
#define CROSSWARP_OPERATOR(Result, op, ...)                                          \
  constexpr Result operator op(complex64_t a, complex64_t b) { return __VA_ARGS__; } \
  template <class T, CROSSWARP_IF_NUMBER(T)>                                         \
  constexpr Result operator op(complex64_t a, T b) {                                 \
    return a op complex64_t(b);                                                      \
  }                                                                                  \
  template <class T, CROSSWARP_IF_NUMBER(T)>                                         \
  constexpr Result operator op(T a, complex64_t b) {                                 \
    return complex64_t(a) op b;                                                      \
  }
#define CROSSWARP_ASSIGNMENT(op, space)                             \
  template <class T>                                                \
  space complex64_t& operator op## = (space complex64_t & a, T b) { \
    const complex64_t result = complex64_t(a.real, a.imag) op b;    \
    a.real = result.real;                                           \
    a.imag = result.imag;                                           \
    return a;                                                       \
  }
#define CROSSWARP_ARITHMETIC(op, ...)                \
  CROSSWARP_OPERATOR(complex64_t, op, {__VA_ARGS__}) \
  CROSSWARP_ASSIGNMENT(op, thread)                   \
  CROSSWARP_ASSIGNMENT(op, device)                   \
  CROSSWARP_ASSIGNMENT(op, threadgroup)

constexpr complex64_t operator-(complex64_t a) { return {-a.real, -a.imag}; }
CROSSWARP_ARITHMETIC(+, a.real + b.real, a.imag + b.imag)
CROSSWARP_ARITHMETIC(-, a.real - b.real, a.imag - b.imag)
CROSSWARP_ARITHMETIC(*, a.real* b.real - a.imag * b.imag, a.imag* b.real + a.real * b.imag)
CROSSWARP_ARITHMETIC(/, (a.real * b.real + a.imag * b.imag) / (b.real * b.real + b.imag * b.imag),
                     (a.imag * b.real - a.real * b.imag) / (b.real * b.real + b.imag * b.imag))

// The order is by real part, then by imaginary part.
CROSSWARP_OPERATOR(bool, ==, a.real == b.real && a.imag == b.imag)
CROSSWARP_OPERATOR(bool, !=, !(a == b))
CROSSWARP_OPERATOR(bool, <, a.real == b.real ? a.imag < b.imag : a.real < b.real)
CROSSWARP_OPERATOR(bool, <=, a < b || a == b)
CROSSWARP_OPERATOR(bool, >, b < a)
CROSSWARP_OPERATOR(bool, >=, b <= a)

#define CROSSWARP_SHUFFLE(name)                                          \
  inline complex64_t name(complex64_t data, ushort lane) {               \
    return {metal::name(data.real, lane), metal::name(data.imag, lane)}; \
  }
CROSSWARP_SHUFFLE(simd_shuffle)
CROSSWARP_SHUFFLE(simd_shuffle_down)
CROSSWARP_SHUFFLE(simd_shuffle_up)

inline complex64_t simd_shuffle_and_fill_up(complex64_t data, complex64_t filling, ushort delta) {
  return {metal::simd_shuffle_and_fill_up(data.real, filling.real, delta),
          metal::simd_shuffle_and_fill_up(data.imag, filling.imag, delta)};
}

#undef CROSSWARP_SHUFFLE
#undef CROSSWARP_ARITHMETIC
#undef CROSSWARP_ASSIGNMENT
#undef CROSSWARP_OPERATOR
#undef CROSSWARP_IF_NUMBER
