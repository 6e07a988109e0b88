#pragma once

#include <metal_stdlib>

/// MLX's complex number. It converts to a real type by dropping its imaginary part.
struct complex64_t {
  float real = 0;
  float imag = 0;

  complex64_t() = default;
  constexpr complex64_t(float re, float im) : real(re), imag(im) {}
  constexpr complex64_t(float2 parts) : real(parts.x), imag(parts.y) {}
  template <class T>
    requires(__is_arithmetic(T))
  constexpr complex64_t(T value) : real(value) {}

  template <class T>
    requires(__is_arithmetic(T))
  constexpr operator T() const {
    return T(real);
  }
};

// Each operator also takes a real number on either side, which the conversions above would make
// ambiguous.
#define __CW_COMPLEX_OPERATOR(Result, op, ...)                                       \
  constexpr Result operator op(complex64_t a, complex64_t b) { return __VA_ARGS__; } \
  template <class T>                                                                 \
    requires(__is_arithmetic(T))                                                     \
  constexpr Result operator op(complex64_t a, T b) {                                 \
    return a op complex64_t(b);                                                      \
  }                                                                                  \
  template <class T>                                                                 \
    requires(__is_arithmetic(T))                                                     \
  constexpr Result operator op(T a, complex64_t b) {                                 \
    return complex64_t(a) op b;                                                      \
  }
#define __CW_COMPLEX_ARITHMETIC(op, ...)                          \
  __CW_COMPLEX_OPERATOR(complex64_t, op, {__VA_ARGS__})           \
  template <class T>                                              \
  constexpr complex64_t& operator op## = (complex64_t & a, T b) { \
    return a = a op b;                                            \
  }

constexpr complex64_t operator-(complex64_t a) { return {-a.real, -a.imag}; }
__CW_COMPLEX_ARITHMETIC(+, a.real + b.real, a.imag + b.imag)
__CW_COMPLEX_ARITHMETIC(-, a.real - b.real, a.imag - b.imag)
__CW_COMPLEX_ARITHMETIC(*, a.real* b.real - a.imag * b.imag, a.imag* b.real + a.real * b.imag)
__CW_COMPLEX_ARITHMETIC(/,
                        (a.real * b.real + a.imag * b.imag) / (b.real * b.real + b.imag * b.imag),
                        (a.imag * b.real - a.real * b.imag) / (b.real * b.real + b.imag * b.imag))

// The order is by real part, then by imaginary part.
__CW_COMPLEX_OPERATOR(bool, ==, a.real == b.real && a.imag == b.imag)
__CW_COMPLEX_OPERATOR(bool, <, a.real == b.real ? a.imag < b.imag : a.real < b.real)
__CW_COMPLEX_OPERATOR(bool, <=, a < b || a == b)
__CW_COMPLEX_OPERATOR(bool, >, b < a)
__CW_COMPLEX_OPERATOR(bool, >=, b <= a)

#undef __CW_COMPLEX_ARITHMETIC
#undef __CW_COMPLEX_OPERATOR

#define __CW_COMPLEX_SHUFFLE(name)                                       \
  inline complex64_t name(complex64_t data, ushort lane) {               \
    return {metal::name(data.real, lane), metal::name(data.imag, lane)}; \
  }
__CW_COMPLEX_SHUFFLE(simd_shuffle)
__CW_COMPLEX_SHUFFLE(simd_shuffle_down)
__CW_COMPLEX_SHUFFLE(simd_shuffle_up)
#undef __CW_COMPLEX_SHUFFLE
