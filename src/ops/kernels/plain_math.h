// The special functions in plain Metal, for Apple's compiler: our own library's need double and
// Clang's builtins. They are series and continued fractions, cut off at a float's precision.
#pragma once

namespace cw::math {

constexpr constant float root_pi = 1.7724538509f;

inline float nextafter(float x, float y) { return metal::nextafter(x, y); }

// The quotient undoes the rounding of 1 + x.
inline float log1p(float x) {
  const float sum = 1 + x;
  if (sum == 1 || sum == INFINITY) return x;
  return metal::precise::log(sum) * (x / (sum - 1));
}

inline float expm1(float x) {
  if (metal::fabs(x) > 0.5f) return metal::precise::exp(x) - 1;
  float sum = 1;
  for (int k = 9; k > 1; --k) sum = metal::fma(x / k, sum, 1.0f);
  return x * sum;
}

inline float cbrt(float x) {
  const float size = metal::fabs(x);
  if (size == 0 || !metal::isfinite(x)) return x;
  const float guess = metal::precise::exp2(metal::precise::log2(size) / 3);
  return metal::copysign(guess + (size / (guess * guess) - guess) / 3, x);
}

inline float hypot(float x, float y) {
  if (metal::isinf(x) || metal::isinf(y)) return INFINITY;
  const float large = metal::fmax(metal::fabs(x), metal::fabs(y));
  const float scale = large > 0x1p60f ? 0x1p-70f : large < 0x1p-60f ? 0x1p90f : 1.0f;
  x *= scale;
  y *= scale;
  return metal::precise::sqrt(metal::fma(x, x, y * y)) / scale;
}

// Maclaurin's series, for |x| <= 1.
inline float small_erf(float x) {
  float sum = 0;
  for (int k = 10; k > 0; --k) sum = -x * x / k * (1.0f / (2 * k + 1) + sum);
  return 2 / root_pi * metal::fma(x, sum, x);
}

// e^(x^2) erfc(x) by Laplace's continued fraction, two steps at a time, for 1 <= x <= 11.
inline float large_erfcx(float x) {
  const float twice_square = 2 * x * x;
  float tail = 0;
  for (int k = 24; k > 0; --k) tail = 2 * k * (2 * k - 1) / (twice_square + (4 * k + 1) - tail);
  return 2 / root_pi * x / (twice_square + 1 - tail);
}

inline float erfc(float x) {
  if (!(metal::fabs(x) > 1)) return 1 - small_erf(x);
  const float size = metal::fmin(metal::fabs(x), 11.0f);
  const float square = size * size;
  const float tail =
      large_erfcx(size) * (1 - metal::fma(size, size, -square)) * metal::precise::exp(-square);
  return x < 0 ? 2 - tail : tail;
}

inline float erf(float x) {
  return metal::fabs(x) > 1 ? metal::copysign(1 - erfc(metal::fabs(x)), x) : small_erf(x);
}

// Halley's method, from Winitzki's approximation.
inline float erfinv(float p) {
  const float size = metal::fabs(p);
  if (!(size < 1)) return size == 1 ? p * INFINITY : NAN;
  const float w = -log1p(-size * size);
  const float centre = 4.33f - w / 2;
  float x = size < 0.1f ? root_pi / 2 * size
                        : metal::sqrt(metal::sqrt(centre * centre + w / 0.147f) - centre);
  for (int turn = 0; turn < 2; ++turn) {
    const float error = x > 1 ? (1 - size) - erfc(x) : small_erf(x) - size;
    const float step = error * (root_pi / 2) * metal::precise::exp(x * x);
    x -= step / (1 + x * step);
  }
  return metal::copysign(x, p);
}

// (zeta(k) - 1) / k, for k from 13 down to 2.
constexpr constant float zeta_terms[] = {
    9.4394883e-6f, 2.0507213e-5f, 4.4926237e-5f, 9.9457513e-5f, 2.2315476e-4f, 5.0966952e-4f,
    1.1927539e-3f, 2.8905103e-3f, 7.3855510e-3f, 2.0580808e-2f, 6.7352301e-2f, 3.2246703e-1f};

// log gamma(2 + z), for |z| <= 1/2. The constant is 1 less Euler's.
inline float lgamma_about_two(float z) {
  float sum = 0;
  for (int k = 0; k < 12; ++k) sum = metal::fma(sum, -z, zeta_terms[k]);
  return z * metal::fma(sum, z, 0.42278434f);
}

// For x > 0, by gamma(x + 1) = x gamma(x).
inline float positive_gamma(float x) {
  if (x > 36) return INFINITY;
  if (x < 0.5f) return metal::precise::exp(lgamma_about_two(x)) / (x * (x + 1));
  if (x < 1.5f) return metal::precise::exp(lgamma_about_two(x - 1)) / x;
  float product = 1;
  while (x > 2.5f) product *= (x -= 1);
  return product * metal::precise::exp(lgamma_about_two(x - 2));
}

inline float tgamma(float x) {
  if (!(x <= 0)) return positive_gamma(x);
  if (x == 0) return 1 / x;
  if (x == metal::floor(x)) return NAN;
  return M_PI_F / metal::precise::sinpi(x) / (-x * positive_gamma(-x));
}

inline float positive_lgamma(float x) {
  if (x < 0.5f) return lgamma_about_two(x) - log1p(x) - metal::precise::log(x);
  if (x < 1.5f) return lgamma_about_two(x - 1) - log1p(x - 1);
  if (x <= 2.5f) return lgamma_about_two(x - 2);
  if (x < 12) return metal::precise::log(positive_gamma(x));
  // Stirling's series. The constant is log(2 pi) / 2 - 1/2.
  const float tail = (1.0f / 12 - 1 / (360 * x * x)) / x;
  return metal::fma(x - 0.5f, metal::precise::log(x) - 1, 0.41893853f + tail);
}

inline float lgamma(float x) {
  if (!(x <= 0)) return positive_lgamma(x);
  if (x == metal::floor(x)) return INFINITY;
  const float sine = metal::fabs(metal::precise::sinpi(x));
  return metal::precise::log(M_PI_F / sine) - metal::precise::log(-x) - positive_lgamma(-x);
}

}  // namespace cw::math
