#include "workers/by_hand.hpp"

namespace {

void tree_sum(const float* x, float* total, int n) {
  float sum = 0;
#pragma omp parallel for simd simdlen(32) reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += x[i];
  *total += sum;
}

const bench::ByHand entry("tree_sum", tree_sum);

}  // namespace
