// complex64. Unlike MLX's, it never turns into a real number unasked.
#pragma once

struct complex64_t {
  complex64_t() = default;
  constexpr complex64_t(float re, float im) : real(re), imag(im) {}
  template <class T, metal::enable_if_t<cw::is_scalar<T>, int> = 0>
  constexpr complex64_t(T value) : real(value), imag(0) {}

  explicit operator bool() const { return (real != 0) | (imag != 0); }

  using Z = complex64_t;

  friend Z operator+(Z a) { return a; }
  friend Z operator-(Z a) { return {-a.real, -a.imag}; }
  friend Z operator+(Z a, Z b) { return {a.real + b.real, a.imag + b.imag}; }
  friend Z operator-(Z a, Z b) { return {a.real - b.real, a.imag - b.imag}; }
  friend Z operator*(Z a, Z b) {
    return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
  }

  // Smith's method, whose steps do not overflow where the quotient does not.
  friend Z operator/(Z a, Z b) {
    if (!b) return {a.real / 0.0f, a.imag / 0.0f};
    if (metal::fabs(b.real) < metal::fabs(b.imag)) {
      a = {a.imag, -a.real};
      b = {b.imag, -b.real};
    }
    const float ratio = b.imag / b.real;
    const float scale = b.real + b.imag * ratio;
    return {(a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale};
  }

  friend void operator+=(thread Z& a, Z b) { a = a + b; }
  friend void operator-=(thread Z& a, Z b) { a = a - b; }
  friend void operator*=(thread Z& a, Z b) { a = a * b; }
  friend void operator/=(thread Z& a, Z b) { a = a / b; }

  // The order is by real part, then by imaginary part. A NaN in either is in no order.
  friend bool operator==(Z a, Z b) { return (a.real == b.real) & (a.imag == b.imag); }
  friend bool operator!=(Z a, Z b) { return !(a == b); }
  friend bool operator<(Z a, Z b) {
    return (a == a) & (b == b) & (a.real == b.real ? a.imag < b.imag : a.real < b.real);
  }
  friend bool operator<=(Z a, Z b) { return (a < b) | (a == b); }
  friend bool operator>(Z a, Z b) { return b < a; }
  friend bool operator>=(Z a, Z b) { return b <= a; }

  friend bool isnan(Z z) { return z != z; }
  friend bool isinf(Z z) { return metal::isinf(z.real) | metal::isinf(z.imag); }
  friend bool isfinite(Z z) { return metal::isfinite(z.real) & metal::isfinite(z.imag); }

  friend float abs(Z z) {
    const float large = metal::fmax(metal::fabs(z.real), metal::fabs(z.imag));
    const float scale = large > 0x1p60f ? 0x1p-70f : large < 0x1p-60f ? 0x1p90f : 1.0f;
    const Z near = {z.real * scale, z.imag * scale};
    const float size = metal::sqrt(near.real * near.real + near.imag * near.imag) / scale;
    return isinf(z) ? INFINITY : size;
  }

  friend Z exp(Z z) {
    const float size = metal::exp(z.real);
    return {size * metal::cos(z.imag), z.imag == 0 ? z.imag : size * metal::sin(z.imag)};
  }
  friend Z log(Z z) { return {metal::log(abs(z)), metal::atan2(z.imag, z.real)}; }
  friend Z sqrt(Z z) {
    if (!z) return {0.0f, z.imag};
    const float larger = metal::sqrt(0.5f * abs(z) + 0.5f * metal::fabs(z.real));
    const float smaller = 0.5f * metal::fabs(z.imag) / larger;
    if (z.real >= 0) return {larger, metal::copysign(smaller, z.imag)};
    return {smaller, metal::copysign(larger, z.imag)};
  }
  friend Z pow(Z z, Z power) {
    if (!power) return 1;
    if (power == 2) return z * z;
    return !z && power.real > 0 ? Z(0) : exp(power * log(z));
  }
  friend Z sin(Z z) {
    return {metal::sin(z.real) * metal::cosh(z.imag), metal::cos(z.real) * metal::sinh(z.imag)};
  }
  friend Z cos(Z z) {
    return {metal::cos(z.real) * metal::cosh(z.imag), -metal::sin(z.real) * metal::sinh(z.imag)};
  }

  float real;
  float imag;
};
