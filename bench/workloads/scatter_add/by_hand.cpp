#include <algorithm>
#include <vector>

#include "workers/by_hand.hpp"

namespace {

constexpr int block = 4096;

void scatter_add(const float* x, const unsigned* refs, float* bins, int n, unsigned bin_count) {
#pragma omp parallel firstprivate(x, refs, bin_count)
  {
    std::vector<float> own(bin_count);
#pragma omp for nowait
    for (int start = 0; start < n; start += block) {
      const int end = std::min(start + block, n);
#pragma GCC unroll 8
      for (int i = start; i < end; ++i) {
        if (refs[i] < bin_count) own[refs[i]] += x[i];
      }
    }
#pragma omp critical
    for (unsigned bin = 0; bin < bin_count; ++bin) bins[bin] += own[bin];
  }
}

const bench::ByHand entry("scatter_add", scatter_add);

}  // namespace
