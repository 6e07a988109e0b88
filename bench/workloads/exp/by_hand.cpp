#include "workers/by_hand.hpp"
#include "workloads/vector_exp.hpp"
#include "workloads/vectors.hpp"

namespace {

void exponential(const float* x, float* y, int n) {
  bench::stream_map(x, y, n, [](float value) { return bench::vector_exp(value); });
}

const bench::ByHand entry("exponential", exponential);

}  // namespace
