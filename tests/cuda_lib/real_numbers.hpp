// Samples of floats and doubles, references in long double that C lacks, and errors in ulp.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace crosswarp::cuda_lib {

using Exact = long double;

inline constexpr Exact pi = std::numbers::pi_v<Exact>;
inline constexpr Exact infinity = std::numeric_limits<Exact>::infinity();
inline constexpr Exact not_a_number = std::numeric_limits<Exact>::quiet_NaN();

template <class Real>
struct Samples {
  std::vector<Real> x, y;

  void add(Exact first, Exact second) {
    x.push_back(static_cast<Real>(first));
    y.push_back(static_cast<Real>(second));
  }
};

template <class Real>
std::vector<Real> special_values() {
  using Limits = std::numeric_limits<Real>;
  const Real epsilon = Limits::epsilon(), overflow = std::log(Limits::max());
  // The nearest that the type comes to a multiple of pi/2.
  const auto hardest_angle =
      static_cast<Real>(sizeof(Real) == 4 ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849);
  std::vector<Real> values;
  for (const Real size : std::initializer_list<Real>{0,
                                                     Limits::denorm_min(),
                                                     Limits::min(),
                                                     0.25,
                                                     (1 - epsilon / 2) / 2,
                                                     0.5,
                                                     1 - epsilon / 2,
                                                     1,
                                                     1 + epsilon,
                                                     1.5,
                                                     2,
                                                     2.5,
                                                     3,
                                                     10,
                                                     27,
                                                     1000,
                                                     overflow,
                                                     overflow + Real{0.5},
                                                     1 / epsilon + 1,
                                                     0x1p31,
                                                     0x1p64,
                                                     hardest_angle,
                                                     Limits::max(),
                                                     Limits::infinity(),
                                                     Limits::quiet_NaN()}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

/// Every pair of special values, then `rounds` pairs from each of several distributions.
template <class Real>
Samples<Real> make_samples(int rounds) {
  using Limits = std::numeric_limits<Real>;
  Samples<Real> samples;
  const std::vector<Real> special = special_values<Real>();
  for (const Real x : special) {
    for (const Real y : special) samples.add(x, y);
  }
  std::mt19937_64 random(1);
  const auto between = [&](Exact low, Exact high) {
    return low + (high - low) * static_cast<Exact>(random()) * 0x1p-64L;
  };
  const auto sized = [&](int low, int high) {
    return std::ldexp(between(-1, 1), static_cast<int>(between(low, high)));
  };
  const int lowest = Limits::min_exponent - Limits::digits, highest = Limits::max_exponent;
  for (int round = 0; round < rounds; ++round) {
    samples.add(sized(lowest, highest), sized(lowest, highest));
    samples.add(sized(-40, 40), sized(-40, 40));
    samples.add(between(-2, 2), between(-2, 2));
    samples.add(between(-30, 30), std::round(between(-20, 20)));
    samples.add(between(lowest, highest) * between(0, 1), between(-4, 4));
    samples.add(std::round(between(-3, 3)) + sized(-Limits::digits, 0), sized(-3, 3));
    samples.add(std::round(sized(1, 34)) * pi / 2, between(-100, 100));
    // Powers that reach both ends of the range.
    const Exact base = between(0.5, 2);
    samples.add(base, between(lowest, highest) / std::log2(base));
  }
  return samples;
}

/// Infinite if only one is NaN, or if a zero has the wrong sign.
template <class Real>
Exact error_in_ulp(Real got, Exact exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(got) || std::isnan(exact)) {
    return std::isnan(got) && std::isnan(exact) ? 0 : infinity;
  }
  if (got == 0 && std::signbit(got) != std::signbit(exact)) return infinity;
  if (std::isinf(exact)) return got == exact ? 0 : infinity;
  const Exact limit = std::ldexp(Exact{1}, Limits::max_exponent);
  exact = std::clamp(exact, -limit, limit);
  const int exponent =
      std::clamp(std::ilogb(exact), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return std::ldexp(std::abs(std::clamp<Exact>(got, -limit, limit) - exact),
                    Limits::digits - 1 - exponent);
}

inline Exact exact_sinpi(Exact x) {
  const Exact turn = std::remainder(x, 2);
  if (turn == std::rint(turn)) return std::copysign(0, x);
  return std::sin(pi * (std::abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}

inline Exact exact_cospi(Exact x) { return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2)))); }

/// Laplace's continued fraction where e^(x^2) would lose digits or overflow.
inline Exact exact_erfcx(Exact x) {
  if (x < 6) {
    const Exact square = x * x;
    return std::exp(square) * (x < -30 ? 1 : (1 + std::fma(x, x, -square)) * std::erfc(x));
  }
  Exact denominator = x;
  for (int term = 30; term > 0; --term) denominator = x + term / Exact{2} / denominator;
  return std::numbers::inv_sqrtpi_v<Exact> / denominator;
}

/// Corrects for the rounding of x / sqrt(2), which the far tail magnifies.
inline Exact exact_normcdf(Exact x) {
  const Exact scaled = -x / std::numbers::sqrt2_v<Exact>;
  if (!(x < -1 && x > -50)) return std::erfc(scaled) / 2;
  const Exact square = x * x;
  return exact_erfcx(scaled) * std::exp(-square / 2) * (1 - std::fma(x, x, -square) / 2) / 2;
}

/// The y with erf(y) = p and erfc(y) = q, by Newton's method on whichever holds more digits.
inline Exact inverse_error_function(Exact p, Exact q) {
  if (!(q >= 0 && std::abs(p) <= 1)) return not_a_number;
  if (q == 0) return infinity;
  const bool is_central = p < 0.5;
  Exact y = is_central ? p : std::sqrt(-std::log(q));
  for (int step = 0; step < 6; ++step) {
    const Exact slope = 2 * std::numbers::inv_sqrtpi_v<Exact> * std::exp(-y * y);
    const Exact tail = is_central ? 0 : std::erfc(y);
    y += (is_central ? p - std::erf(y) : std::log(tail / q) * tail) / slope;
  }
  return y;
}

inline Exact exact_erfinv(Exact p) {
  return std::copysign(inverse_error_function(std::abs(p), 1 - std::abs(p)), p);
}

inline Exact exact_erfcinv(Exact q) {
  return q > 1 ? -inverse_error_function(q - 1, 2 - q) : inverse_error_function(1 - q, q);
}

}  // namespace crosswarp::cuda_lib
