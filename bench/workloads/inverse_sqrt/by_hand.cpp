#include <cmath>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

void inverse_sqrt(const float* x, float* y, int n) {
  bench::stream_map(x, y, n, [](float value) { return 1.0f / std::sqrt(value); });
}

const bench::ByHand entry("inverse_sqrt", inverse_sqrt);
const bench::ByHand grid_stride_entry("grid_stride", inverse_sqrt);

}  // namespace
