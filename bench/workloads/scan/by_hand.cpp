#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

// Each step gives the upper half of each block the last sum of the lower half.
template <int half = 1>
Floats running_sums(Floats v) {
  v += shuffled<[](int i) { return i & half ? (i & -half) - 1 : lanes; }>(v);
  if constexpr (2 * half == lanes) {
    return v;
  } else {
    return running_sums<2 * half>(v);
  }
}

void scan(const float* x, float* y, int rows, int columns) {
#pragma omp parallel for firstprivate(x, y, columns)
  for (int row = 0; row < rows; ++row) {
    Floats carry = {};
    for (int i = row * columns; i < (row + 1) * columns; i += lanes) {
      const Floats sums = running_sums(load(x + i));
      store(y + i, carry + sums);
      carry += sums[lanes - 1];
    }
  }
}

const ByHand entry("scan", scan);

}  // namespace
