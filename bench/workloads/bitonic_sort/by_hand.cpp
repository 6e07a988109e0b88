// The same network on vectors. Steps of less than a vector's length stay in a register.
#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int length = 1024, vectors = length / lanes;

// Turns floats' bits into integers of the same order, and back. Their minimum is one instruction.
Ints flip_negatives(Ints bits) { return bits ^ (bits >> 31 & INT32_MAX); }

// Merges each `run` of lanes. Every second run goes the other way.
template <int run, bool ascending, int d = run / 2>
Ints merge_lanes(Ints v) {
  if constexpr (d == 0) {
    return v;
  } else {
    const Ints other = swapped<d>(v);
    const Ints low = v < other ? v : other, high = v > other ? v : other;
    constexpr auto source = [](int i) {
      return (!(i & d) == !(i & run)) == ascending ? i : i + lanes;
    };
    return merge_lanes<run, ascending, d / 2>(shuffled<source>(low, high));
  }
}

template <int run>
Ints sort_lanes(Ints v) {
  if constexpr (run > 2) v = sort_lanes<run / 2>(v);
  return merge_lanes<run, true>(v);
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
    *keys = merge_lanes<lanes, ascending>(*keys);
  } else {
    for (int i = 0; i < count / 2; ++i) order<ascending>(keys[i], keys[i + count / 2]);
    merge<count / 2, ascending>(keys);
    merge<count / 2, ascending>(keys + count / 2);
  }
}

template <int count, bool ascending>
void sort(Ints* keys) {
  if constexpr (count == 1) {
    *keys = sort_lanes<lanes / 2>(*keys);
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
