#include <algorithm>

#include "workers/by_hand.hpp"
#include "workloads/eights.hpp"

namespace {

using namespace bench;

constexpr int band = 32;

// Blocks of 8 x 8 turn in registers. A band of the output is written from left to right.
void transpose_tiles(const float* in, float* out, int rows, int columns) {
#pragma omp parallel for firstprivate(in, out, rows, columns)
  for (int first = 0; first < columns; first += band) {
    for (int y = 0; y < rows; y += 8) {
      for (int x = first; x < std::min(first + band, columns); x += 8) {
        Eight block[8];
        load(block, in + y * columns + x, columns);
        transpose(block);
        store(out + x * rows + y, block, rows);
      }
    }
  }
}

const ByHand entry("transpose_tiles", transpose_tiles);

}  // namespace
