// Eight-lane vectors for the hand-written peers: one register with AVX2.
#pragma once

#include <cstdint>
#include <cstring>

namespace bench {

constexpr int lanes = 8;
using Floats = float __attribute__((vector_size(32)));
using Ints = std::int32_t __attribute__((vector_size(32)));
using Words = std::uint32_t __attribute__((vector_size(32)));
using Shorts = std::uint16_t __attribute__((vector_size(16)));
using Halves = _Float16 __attribute__((vector_size(16)));

enum class Bfloat : std::uint16_t {};

template <class Vector>
Vector load_as(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

inline Floats load(const float* from) { return load_as<Floats>(from); }

inline Floats load(const _Float16* from) {
  return __builtin_convertvector(load_as<Halves>(from), Floats);
}

inline Floats load(const Bfloat* from) {
  return reinterpret_cast<Floats>(__builtin_convertvector(load_as<Shorts>(from), Words) << 16);
}

inline void store(float* to, Floats values) { std::memcpy(to, &values, sizeof values); }

inline void store(_Float16* to, Floats values) {
  const Halves halves = __builtin_convertvector(values, Halves);
  std::memcpy(to, &halves, sizeof halves);
}

/// Rounds to nearest, ties to even. The values are finite.
inline void store(Bfloat* to, Floats values) {
  const Words bits = reinterpret_cast<Words>(values);
  const Shorts rounded = __builtin_convertvector((bits + 0x7fff + (bits >> 16 & 1)) >> 16, Shorts);
  std::memcpy(to, &rounded, sizeof rounded);
}

inline Floats splat(float value) { return value - Floats{}; }

inline Floats square_root(Floats values) {
  for (int lane = 0; lane < lanes; ++lane) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}

inline float sum_of(Floats v) {
  v += __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
  v += __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
  return v[0] + v[1];
}

/// `count` is a multiple of 32.
inline float largest_of(const float* x, int count) {
  const auto larger = [](Floats a, Floats b) { return a > b ? a : b; };
  const auto largest_at = [&](int i) {
    return larger(larger(load(x + i), load(x + i + 8)), larger(load(x + i + 16), load(x + i + 24)));
  };
  Floats v = largest_at(0);
  for (int i = 32; i < count; i += 32) v = larger(v, largest_at(i));
  v = larger(v, __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3));
  v = larger(v, __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5));
  return v[0] > v[1] ? v[0] : v[1];
}

inline void transpose(Floats (&rows)[lanes]) {
  Floats pairs[lanes], quads[lanes];
  for (int i = 0; i < lanes; i += 2) {
    pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
    pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
  }
  for (int i = 0; i < 4; ++i) {
    const Floats a = pairs[i / 2 * 4 + i % 2], b = pairs[i / 2 * 4 + i % 2 + 2];
    quads[2 * i] = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    quads[2 * i + 1] = __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (int i = 0; i < 4; ++i) {
    rows[i] = __builtin_shufflevector(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

}  // namespace bench
