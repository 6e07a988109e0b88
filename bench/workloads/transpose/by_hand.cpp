#include <algorithm>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int band = 32;

// Blocks of 8 x 8 turn in registers. A band of the output is written from left to right.
void transpose_tiles(const float* in, float* out, int rows, int columns) {
#pragma omp parallel for firstprivate(in, out, rows, columns)
  for (int first = 0; first < columns; first += band) {
    for (int y = 0; y < rows; y += lanes) {
      for (int x = first; x < std::min(first + band, columns); x += lanes) {
        Floats block[lanes];
        for (int i = 0; i < lanes; ++i) block[i] = load(in + (y + i) * columns + x);
        transpose(block);
        for (int i = 0; i < lanes; ++i) store(out + (x + i) * rows + y, block[i]);
      }
    }
  }
}

const ByHand entry("transpose_tiles", transpose_tiles);

}  // namespace
