// A BLAS's scheme: 6 rows of results stay in registers, and a panel of b is packed to stay in L1.
#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

// CPUs with twice the lanes have twice the registers.
constexpr int across = lanes / 4, tile_rows = 6, tile_columns = across * lanes;
constexpr int depth = 512 / across, block_rows = 192;

using Panel = Floats[depth][across];

void multiply_tile(const float* a, const Panel& panel, float* c, int n, bool is_first) {
  Floats sums[tile_rows][across] = {};
#pragma GCC unroll 4
  for (int k = 0; k < depth; ++k) {
    for (int i = 0; i < tile_rows; ++i) {
      for (int j = 0; j < across; ++j) sums[i][j] += a[i * n + k] * panel[k][j];
    }
  }
  for (int i = 0; i < tile_rows; ++i) {
    for (int j = 0; j < across; ++j) {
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
          for (int j = 0; j < across; ++j)
            panel[k][j] = load(b + (start + k) * n + column + j * lanes);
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
