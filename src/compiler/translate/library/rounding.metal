// Rounding up, down or towards zero. Each function rounds to nearest, finds on which side of that the
// exact result lies, and steps to the neighbour if need be.

//: cuda_round
enum cuda_rounding { cuda_rz, cuda_rd, cuda_ru };

// `error` has the sign of the exact result minus `nearest`.
template <class T>
T cuda_round(T nearest, float error, cuda_rounding rounding) {
  using Bits = conditional_t<sizeof(T) == 4, int, short>;
  const Bits bits = as_type<Bits>(nearest);
  const bool is_negative = bits < 0;
  const bool goes_up = rounding == cuda_ru || (rounding == cuda_rz && is_negative);
  const int steps = goes_up ? error > 0 : -(error < 0);
  return as_type<T>(Bits(bits + (is_negative ? -steps : steps)));
}

//: cuda_sum_error
inline float cuda_sum_error(float a, float b) {
  return fabs(a) >= fabs(b) ? b - ((a + b) - a) : a - ((a + b) - b);
}

//: cuda_add cuda_sub
inline float cuda_add(float a, float b, cuda_rounding rounding) {
  const float sum = rounding == cuda_rd && a == -b ? -(-a - b) : a + b;
  return cuda_round(sum, cuda_sum_error(a, b), rounding);
}
inline float cuda_sub(float a, float b, cuda_rounding rounding) { return cuda_add(a, -b, rounding); }

//: cuda_mul
inline float cuda_mul(float a, float b, cuda_rounding rounding) {
  int m, n;
  const float x = frexp(a, m), y = frexp(b, n);
  return cuda_round(a * b, fma(x, y, -ldexp(a * b, -m - n)), rounding);
}

//: cuda_div
inline float cuda_div(float a, float b, cuda_rounding rounding) {
  int m, n;
  const float x = frexp(a, m), y = frexp(b, n), left = fma(-ldexp(a / b, n - m), y, x);
  return cuda_round(a / b, signbit(b) ? -left : left, rounding);
}

//: cuda_sqrt
inline float cuda_sqrt(float x, cuda_rounding rounding) {
  int n;
  frexp(x, n);
  const float scaled = ldexp(sqrt(x), -(n / 2));
  return cuda_round(sqrt(x), fma(-scaled, scaled, ldexp(x, -2 * (n / 2))), rounding);
}

//: cuda_fma
// It scales the product to about 1. A term that is far smaller than the other counts only by its sign.
inline float cuda_fma(float a, float b, float c, cuda_rounding rounding) {
  const float nearest = rounding == cuda_rd ? -fma(-a, b, -c) : fma(a, b, c);
  if (a == 0 || b == 0) return nearest;
  int m, n, k;
  const float x = frexp(a, m), y = frexp(b, n), fraction = frexp(c, k);
  const int scale = c == 0 ? m + n : max(m + n, k - 60);
  const float z = ldexp(fraction, max(k - scale, -60));
  const float sum = fma(x, y, z), high = x * y, low = fma(x, y, -high), rest = z + low;
  const float error = ((high + rest) - sum) + cuda_sum_error(high, rest) + cuda_sum_error(z, low);
  return cuda_round(nearest, (sum - ldexp(nearest, -scale)) + error, rounding);
}

//: cuda_convert
template <class To, class From>
To cuda_convert(From x, cuda_rounding rounding) {
  float real = float(x);
  if constexpr (is_integral_v<From>) {
    const auto whole = +x;
    const bool is_beyond = real >= float(numeric_limits<decltype(+x)>::max());
    const decltype(+x) back = is_beyond ? 0 : real;
    real = cuda_round(real, is_beyond || whole < back ? -1 : whole > back, rounding);
  }
  return cuda_round(To(real), real - float(To(real)), rounding);
}

