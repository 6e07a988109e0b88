// Vectors for the hand-written peers: one register with AVX2 or AVX-512.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

namespace bench {

#ifdef __AVX512F__
constexpr int lanes = 16;
#else
constexpr int lanes = 8;
#endif
using Floats = float __attribute__((vector_size(4 * lanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * lanes)));
using Words = std::uint32_t __attribute__((vector_size(4 * lanes)));
using Shorts = std::uint16_t __attribute__((vector_size(2 * lanes)));
using Halves = _Float16 __attribute__((vector_size(2 * lanes)));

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

/// `y[i] = f(x[i])`, written past the cache. `y` starts a line, and `n` is a multiple of 32.
inline void stream_map(const float* x, float* y, int n, auto f) {
#pragma omp parallel for firstprivate(x, y)
  for (int first = 0; first < n; first += 32) {
    alignas(Floats) float results[32];
    for (const int ahead : {1024, 1040}) __builtin_prefetch(x + first + ahead);
#pragma omp simd simdlen(32)
    for (int i = 0; i < 32; ++i) results[i] = f(x[first + i]);
    for (int i = 0; i < 32; i += lanes) {
#if __has_builtin(__builtin_nontemporal_store)
      __builtin_nontemporal_store(load(results + i), reinterpret_cast<Floats*>(y + first + i));
#else
      store(y + first + i, load(results + i));
#endif
    }
  }
}

/// Lane `i` gets lane `source(i)` of `a`, or of `b` for numbers from `lanes` on.
template <auto source, class Vector>
Vector shuffled(Vector a, Vector b = Vector{}) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
    return __builtin_shufflevector(a, b, source(i)...);
  }(std::make_integer_sequence<int, lanes>());
}

template <int distance, class Vector>
Vector swapped(Vector v) {
  return shuffled<[](int i) { return i ^ distance; }>(v);
}

template <int distance = lanes / 2>
float folded(Floats v, auto merge) {
  v = merge(v, swapped<distance>(v));
  if constexpr (distance == 1) {
    return v[0];
  } else {
    return folded<distance / 2>(v, merge);
  }
}

inline float sum_of(Floats v) { return folded(v, std::plus()); }

/// `count` is a multiple of four vectors.
inline float largest_of(const float* x, int count) {
  const auto larger = [](Floats a, Floats b) { return a > b ? a : b; };
  const auto larger_at = [&](int i) { return larger(load(x + i), load(x + i + lanes)); };
  const auto largest_at = [&](int i) { return larger(larger_at(i), larger_at(i + 2 * lanes)); };
  Floats v = largest_at(0);
  for (int i = 4 * lanes; i < count; i += 4 * lanes) v = larger(v, largest_at(i));
  return folded(v, larger);
}

}  // namespace bench
