#include "workers/by_hand.hpp"
#include "workloads/vector_exp.hpp"

namespace {

void exponential(const float* x, float* y, int n) {
#pragma omp parallel for simd simdlen(32)
  for (int i = 0; i < n; ++i) y[i] = bench::vector_exp(x[i]);
}

const bench::ByHand entry("exponential", exponential);

}  // namespace
