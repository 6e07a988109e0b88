// An exp that the compiler inlines and vectorises, where libmvec's costs a call for each vector.
#pragma once

#include <bit>

namespace bench {

/// Within 4 ulp for x from -87 to 88; beyond those it gives their results.
inline float vector_exp(float x) {
  x = x < -87.0f ? -87.0f : x;
  x = x > 88.0f ? 88.0f : x;
  // Adding 1.5 * 2^23 leaves round(x / ln 2) in the low bits.
  constexpr float shift = 0x1.8p23f;
  const float shifted = x * 1.44269504f + shift;
  const float n = shifted - shift;
  const float r = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f;
  const float series =
      1 + r * (1 + r * (0.5f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return std::bit_cast<float>(std::bit_cast<unsigned>(series) +
                              (std::bit_cast<unsigned>(shifted) << 23));
}

}  // namespace bench
