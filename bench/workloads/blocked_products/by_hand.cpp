// A BLAS's scheme: 6 x 16 results stay in registers, and a panel of b is packed to stay in L1.
#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int tile_rows = 6, tile_columns = 2 * lanes, depth = 256, block_rows = 192;

using Panel = Floats[depth][2];

void multiply_tile(const float* a, const Panel& panel, float* c, int n, bool is_first) {
  Floats sums[tile_rows][2] = {};
#pragma GCC unroll 4
  for (int k = 0; k < depth; ++k) {
    for (int i = 0; i < tile_rows; ++i) {
      sums[i][0] += a[i * n + k] * panel[k][0];
      sums[i][1] += a[i * n + k] * panel[k][1];
    }
  }
  for (int i = 0; i < tile_rows; ++i) {
    for (int j = 0; j < 2; ++j) {
      float* to = c + i * n + j * lanes;
      store(to, is_first ? sums[i][j] : load(to) + sums[i][j]);
    }
  }
}

// `n` is a multiple of `depth` and of `block_rows`.
void product(const float* a, const float* b, float* c, int n) {
#pragma omp parallel for
  for (int block = 0; block < n; block += block_rows) {
    for (int start = 0; start < n; start += depth) {
      for (int column = 0; column < n; column += tile_columns) {
        Panel panel;
        for (int k = 0; k < depth; ++k) {
          for (int j = 0; j < 2; ++j) panel[k][j] = load(b + (start + k) * n + column + j * lanes);
        }
        for (int row = block; row < block + block_rows; row += tile_rows) {
          multiply_tile(a + row * n + start, panel, c + row * n + column, n, start == 0);
        }
      }
    }
  }
}

const ByHand in_registers("register_tiles", product);
const ByHand in_simdgroups("simdgroup_tiles", product);

}  // namespace
