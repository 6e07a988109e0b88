#include "workers/by_hand.hpp"

namespace {

void sparse_matvec(const int* starts, const int* columns, const float* values, const float* x,
                   float* y, int rows) {
#pragma omp parallel for firstprivate(starts, columns, values, x, y)
  for (int row = 0; row < rows; ++row) {
    float even = 0, odd = 0;
    int i = starts[row];
    const int end = starts[row + 1];
    for (; i + 1 < end; i += 2) {
      even += values[i] * x[columns[i]];
      odd += values[i + 1] * x[columns[i + 1]];
    }
    if (i < end) even += values[i] * x[columns[i]];
    y[row] = even + odd;
  }
}

const bench::ByHand entry("sparse_matvec", sparse_matvec);

}  // namespace
