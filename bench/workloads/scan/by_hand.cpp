#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

Floats running_sums(Floats v) {
  const Floats zero = {};
  v += __builtin_shufflevector(v, zero, 8, 0, 1, 2, 8, 4, 5, 6);
  v += __builtin_shufflevector(v, zero, 8, 8, 0, 1, 8, 8, 4, 5);
  return v + __builtin_shufflevector(v, zero, 8, 8, 8, 8, 3, 3, 3, 3);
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
