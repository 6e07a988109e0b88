// Complex numbers as float2 and double2.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CW_INLINE __host__ __device__ inline
// Division scales by the divisor's size first, so that its squares cannot overflow.
#define __CW_COMPLEX(Complex, Real, f)                                                   \
  __CW_INLINE Complex make_##Complex(Real re, Real im) { return {re, im}; }              \
  __CW_INLINE Real cuCreal##f(Complex z) { return z.x; }                                 \
  __CW_INLINE Real cuCimag##f(Complex z) { return z.y; }                                 \
  __CW_INLINE Real cuCabs##f(Complex z) { return hypot(z.x, z.y); }                      \
  __CW_INLINE Complex cuConj##f(Complex z) { return {z.x, -z.y}; }                       \
  __CW_INLINE Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
  __CW_INLINE Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
  __CW_INLINE Complex cuCmul##f(Complex a, Complex b) {                                  \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                               \
  }                                                                                      \
  __CW_INLINE Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                   \
  }                                                                                      \
  __CW_INLINE Complex cuCdiv##f(Complex a, Complex b) {                                  \
    const Real size = fmax(fabs(b.x), fabs(b.y));                                        \
    const Complex unit{b.x / size, -b.y / size};                                         \
    const Complex product = cuCmul##f({a.x / size, a.y / size}, unit);                   \
    const Real square = unit.x * unit.x + unit.y * unit.y;                               \
    return {product.x / square, product.y / square};                                     \
  }
__CW_COMPLEX(cuFloatComplex, float, f)
__CW_COMPLEX(cuDoubleComplex, double, )

__CW_INLINE cuComplex make_cuComplex(float re, float im) { return {re, im}; }
__CW_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
__CW_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return {float(z.x), float(z.y)};
}

#undef __CW_COMPLEX
#undef __CW_INLINE
