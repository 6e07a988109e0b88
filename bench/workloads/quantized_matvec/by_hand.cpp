#include <vector>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int group = 64, nibbles = 8, tile_rows = 4;

// A group of weights is one vector of words. x is reordered to match, and divided by each nibble's
// place, so eight weights cost a mask, a conversion and a multiply-add.
void quantized_matvec(const std::uint32_t* weights, const _Float16* scales, const _Float16* biases,
                      const _Float16* x, _Float16* y, int rows, int columns) {
  const int groups = columns / group;
  std::vector<float> ordered(columns), sums(groups);
  for (int i = 0; i < columns; ++i) {
    const int nibble = i % nibbles, word = i % group / nibbles;
    const float place = nibble == nibbles - 1 ? 1 : 1 << 4 * nibble;
    ordered[i / group * group + nibble * lanes + word] = static_cast<float>(x[i]) / place;
    sums[i / group] += static_cast<float>(x[i]);
  }
#pragma omp parallel for
  for (int first = 0; first < rows; first += tile_rows) {
    Floats totals[tile_rows] = {};
    for (int block = 0; block < groups; block += lanes) {
      Floats scale[tile_rows];
      for (int row = 0; row < tile_rows; ++row) {
        scale[row] = load(scales + (first + row) * groups + block);
        totals[row] += load(biases + (first + row) * groups + block) * load(&sums[block]);
      }
#pragma GCC unroll 1
      for (int g = 0; g < lanes; ++g) {
        const float* factors = &ordered[(block + g) * group];
#pragma GCC unroll 4
        for (int row = 0; row < tile_rows; ++row) {
          const auto w = load_as<Words>(weights + ((first + row) * groups + block + g) * lanes);
          Floats dot = {};
#pragma GCC unroll 8
          for (int nibble = 0; nibble < nibbles; ++nibble) {
            const Words bits = nibble == nibbles - 1 ? w >> 28 : w & 0xfu << 4 * nibble;
            dot += __builtin_convertvector(reinterpret_cast<Ints>(bits), Floats) *
                   load(factors + nibble * lanes);
          }
          totals[row] += scale[row][g] * dot;
        }
      }
    }
    for (int row = 0; row < tile_rows; ++row) {
      y[first + row] = static_cast<_Float16>(sum_of(totals[row]));
    }
  }
}

const ByHand entry("quantized_matvec", quantized_matvec);

}  // namespace
