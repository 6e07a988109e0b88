#include <algorithm>

#include "workers/by_hand.hpp"

namespace {

void step_row(const float* __restrict in, float* __restrict out, int n, float rate) {
  // The two ends are computed too, which keeps the vectors aligned, and then put right.
  for (int x = 0; x < n; ++x) {
    const float around =
        in[x - 1] + in[x + 1] + in[x - n] + in[x + n] + in[x - n * n] + in[x + n * n];
    out[x] = in[x] + rate * (around - 6 * in[x]);
  }
  out[0] = in[0];
  out[n - 1] = in[n - 1];
}

void stencil(const float* in, float* out, int n, float rate) {
#pragma omp parallel for
  for (int z = 0; z < n; ++z) {
    for (int y = 0; y < n; ++y) {
      const int first = (z * n + y) * n;
      if (z == 0 || y == 0 || z == n - 1 || y == n - 1) {
        std::copy_n(in + first, n, out + first);
      } else {
        step_row(in + first, out + first, n, rate);
      }
    }
  }
}

const bench::ByHand entry("stencil", stencil);

}  // namespace
