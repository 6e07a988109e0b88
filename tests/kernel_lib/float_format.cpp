#include "kernel_lib/float_format.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace crosswarp::kernel_lib {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

double FloatFormat::ulp(double x) const {
  const int exponent = x == 0 ? -max_exponent : std::ilogb(x);
  return std::ldexp(1.0, std::clamp(exponent, 1 - max_exponent, max_exponent) + 1 - digits);
}

double FloatFormat::error(double got, double exact) const {
  if (std::isnan(got) || std::isnan(exact)) {
    return std::isnan(got) && std::isnan(exact) ? 0 : infinity;
  }
  if (exact == 0 || std::isinf(exact)) {
    return got == exact && std::signbit(got) == std::signbit(exact) ? 0 : infinity;
  }
  // Infinity counts as the value after the largest.
  const double overflow = std::ldexp(1.0, max_exponent + 1);
  return std::abs(std::clamp(got, -overflow, overflow) - std::clamp(exact, -overflow, overflow)) /
         ulp(exact);
}

std::vector<float> FloatFormat::all_values() const {
  const int one = 1 << (digits - 1);
  std::vector<float> values;
  for (int bits = 0; bits < 0x10000; ++bits) {
    const int field = (bits & 0x7fff) / one;
    const int fraction = bits % one;
    double size = std::ldexp(field == 0 ? fraction : one + fraction,
                             std::max(field, 1) - max_exponent + 1 - digits);
    if (field > 2 * max_exponent) size = fraction == 0 ? infinity : std::nan("");
    values.push_back(static_cast<float>(std::copysign(size, bits < 0x8000 ? 1 : -1)));
  }
  return values;
}

}  // namespace crosswarp::kernel_lib
