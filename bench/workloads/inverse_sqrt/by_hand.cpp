#include <cmath>

#include "workers/by_hand.hpp"

namespace {

void inverse_sqrt(const float* x, float* y, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) y[i] = 1.0f / std::sqrt(x[i]);
}

const bench::ByHand entry("inverse_sqrt", inverse_sqrt);
const bench::ByHand grid_stride_entry("grid_stride", inverse_sqrt);

}  // namespace
