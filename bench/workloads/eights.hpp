// Vectors of eight floats, for the peers that move blocks of 8 x 8.
#pragma once

#include "workloads/vectors.hpp"

namespace bench {

using Eight = float __attribute__((vector_size(32)));

inline void store(float* to, const Eight* rows, int stride) {
  for (int i = 0; i < 8; ++i) std::memcpy(to + i * stride, &rows[i], sizeof(Eight));
}

inline void load(Eight* rows, const float* from, int stride) {
  for (int i = 0; i < 8; ++i) rows[i] = load_as<Eight>(from + i * stride);
}

inline Eight square_root(Eight values) {
  for (int lane = 0; lane < 8; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}

inline void transpose(Eight (&rows)[8]) {
  Eight pairs[8], quads[8];
  for (int i = 0; i < 8; i += 2) {
    pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  for (int i = 0; i < 4; ++i) {
    const Eight a = pairs[i / 2 * 4 + i % 2], b = pairs[i / 2 * 4 + i % 2 + 2];
    quads[2 * i] = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    quads[2 * i + 1] = __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (int i = 0; i < 4; ++i) {
    rows[i] = __builtin_shufflevector(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

}  // namespace bench
