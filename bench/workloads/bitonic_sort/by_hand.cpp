// The same network on vectors. Steps of less than a vector's length stay in a register.
#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int length = 1024, vectors = length / lanes;
constexpr Ints lane = {0, 1, 2, 3, 4, 5, 6, 7};

// Turns floats' bits into integers of the same order, and back. Their minimum is one instruction.
Ints flip_negatives(Ints bits) { return bits ^ (bits >> 31 & INT32_MAX); }

template <int d>
Ints exchange(Ints v, Ints ascending) {
  const Ints other =
      __builtin_shufflevector(v, v, d, 1 ^ d, 2 ^ d, 3 ^ d, 4 ^ d, 5 ^ d, 6 ^ d, 7 ^ d);
  const Ints low = v < other ? v : other, high = v > other ? v : other;
  return ((lane & d) == 0) == ascending ? low : high;
}

template <bool ascending>
void order(Ints& a, Ints& b) {
  const Ints low = a < b ? a : b, high = a > b ? a : b;
  a = ascending ? low : high;
  b = ascending ? high : low;
}

template <int count, bool ascending>
void merge(Ints* keys) {
  if constexpr (count == 1) {
    const Ints all = Ints{} - static_cast<int>(ascending);
    *keys = exchange<1>(exchange<2>(exchange<4>(*keys, all), all), all);
  } else {
    for (int i = 0; i < count / 2; ++i) order<ascending>(keys[i], keys[i + count / 2]);
    merge<count / 2, ascending>(keys);
    merge<count / 2, ascending>(keys + count / 2);
  }
}

template <int count, bool ascending>
void sort(Ints* keys) {
  if constexpr (count == 1) {
    const Ints pairs = exchange<1>(*keys, (lane & 2) == 0);
    *keys = exchange<1>(exchange<2>(pairs, (lane & 4) == 0), (lane & 4) == 0);
  } else {
    sort<count / 2, true>(keys);
    sort<count / 2, false>(keys + count / 2);
  }
  merge<count, ascending>(keys);
}

void bitonic_sort(const Ints* x, Ints* y, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) {
    Ints* keys = y + row * vectors;
    for (int i = 0; i < vectors; ++i) keys[i] = flip_negatives(x[row * vectors + i]);
    sort<vectors, true>(keys);
    for (int i = 0; i < vectors; ++i) keys[i] = flip_negatives(keys[i]);
  }
}

const ByHand entry("bitonic_sort", bitonic_sort);

}  // namespace
