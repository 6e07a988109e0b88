// Complex numbers: std::complex, which is thrust::complex too.

//: std::complex
template <class T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  T re, im;

  constexpr complex(T x = T(), T y = T()) : re(x), im(y) {}
  complex() threadgroup = default;
  template <class Other>
  constexpr complex(complex<Other> z) : re(z.re), im(z.im) {}

  friend constexpr complex operator+(complex a) { return a; }
  friend constexpr complex operator-(complex a) { return {-a.re, -a.im}; }
  friend constexpr complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
  friend constexpr complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
  friend constexpr complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend constexpr complex operator*(complex a, T b) { return {a.re * b, a.im * b}; }
  friend constexpr complex operator*(T a, complex b) { return b * a; }
  friend constexpr complex operator/(complex a, T b) { return {a.re / b, a.im / b}; }
  friend constexpr complex operator/(complex a, complex b) {
    return a * complex(b.re, -b.im) / (b.re * b.re + b.im * b.im);
  }
  friend constexpr bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend constexpr bool operator!=(complex a, complex b) { return !(a == b); }

#define CUDA_COMPLEX_UPDATE(Space, update, sign) \
  template <class Other>                         \
  Space complex& operator update(Other other) Space { \
    *this = *this sign other;                    \
    return *this;                                \
  }
#define CUDA_COMPLEX_MEMBERS(Space)                                         \
  constexpr T real() const Space { return re; }                             \
  constexpr T imag() const Space { return im; }                             \
  void real(T x) Space { re = x; }                                          \
  void imag(T y) Space { im = y; }                                          \
  CUDA_COMPLEX_UPDATE(Space, +=, +) CUDA_COMPLEX_UPDATE(Space, -=, -)       \
  CUDA_COMPLEX_UPDATE(Space, *=, *) CUDA_COMPLEX_UPDATE(Space, /=, /)
  CUDA_COMPLEX_MEMBERS(thread)
  CUDA_COMPLEX_MEMBERS(device)
  CUDA_COMPLEX_MEMBERS(threadgroup)
  constexpr T real() const constant { return re; }
  constexpr T imag() const constant { return im; }
};

//: std::real
template <class T>
constexpr T real(complex<T> z) { return z.re; }

//: std::imag
template <class T>
constexpr T imag(complex<T> z) { return z.im; }

//: std::norm
template <class T>
constexpr T norm(complex<T> z) { return z.re * z.re + z.im * z.im; }

//: std::conj
template <class T>
constexpr complex<T> conj(complex<T> z) { return {z.re, -z.im}; }

//: std::abs
template <class T>
T abs(complex<T> z) { return hypot(z.re, z.im); }

//: std::arg
template <class T>
T arg(complex<T> z) { return metal::atan2(z.im, z.re); }

//: std::polar
template <class T>
complex<T> polar(T length, T angle = T()) {
  return {length * metal::cos(angle), length * metal::sin(angle)};
}

//: std::exp
template <class T>
complex<T> exp(complex<T> z) { return polar(metal::exp(z.re), z.im); }

//: std::log
template <class T>
complex<T> log(complex<T> z) { return {metal::log(abs(z)), arg(z)}; }

//: std::sin
template <class T>
complex<T> sin(complex<T> z) {
  return {metal::sin(z.re) * metal::cosh(z.im), metal::cos(z.re) * metal::sinh(z.im)};
}

//: std::cos
template <class T>
complex<T> cos(complex<T> z) {
  return {metal::cos(z.re) * metal::cosh(z.im), -metal::sin(z.re) * metal::sinh(z.im)};
}

//: std::sinh
template <class T>
complex<T> sinh(complex<T> z) {
  return {metal::sinh(z.re) * metal::cos(z.im), metal::cosh(z.re) * metal::sin(z.im)};
}

//: std::cosh
template <class T>
complex<T> cosh(complex<T> z) {
  return {metal::cosh(z.re) * metal::cos(z.im), metal::sinh(z.re) * metal::sin(z.im)};
}

//: std::pow
template <class T, class Power>
complex<T> pow(complex<T> z, Power power) {
  const complex<T> exponent(power);
  if (exponent == T(0)) return T(1);
  return z == T(0) ? complex<T>() : exp(exponent * log(z));
}

//: std::sqrt
template <class T>
complex<T> sqrt(complex<T> z) {
  const T larger = metal::sqrt(abs(z) / 2 + metal::fabs(z.re) / 2);
  const T smaller = larger == 0 ? 0 : metal::fabs(z.im) / (2 * larger);
  if (z.re >= 0) return {larger, metal::copysign(smaller, z.im)};
  return {smaller, metal::copysign(larger, z.im)};
}

