#include <vector>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int group = 64, nibbles = 8, tile_rows = 4;
constexpr int span = lanes * nibbles, together = span / group;

// A vector of words is one group of weights, or two. x is reordered to match, and divided by each
// nibble's place, so eight weights cost a mask, a conversion and a multiply-add.
void quantized_matvec(const std::uint32_t* weights, const _Float16* scales, const _Float16* biases,
                      const _Float16* x, _Float16* y, int rows, int columns) {
  const int groups = columns / group;
  std::vector<float> ordered(columns), sums(groups);
  for (int i = 0; i < columns; ++i) {
    const int nibble = i % nibbles, word = i % span / nibbles;
    const float place = nibble == nibbles - 1 ? 1 : 1 << 4 * nibble;
    ordered[i / span * span + nibble * lanes + word] = static_cast<float>(x[i]) / place;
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
      for (int g = 0; g < lanes; g += together) {
        const float* factors = &ordered[(block + g) * group];
#pragma GCC unroll 4
        for (int row = 0; row < tile_rows; ++row) {
          const auto w =
              load_as<Words>(weights + ((first + row) * groups + block + g) * group / nibbles);
          Floats dot = {};
#pragma GCC unroll 8
          for (int nibble = 0; nibble < nibbles; ++nibble) {
            const Words bits = nibble == nibbles - 1 ? w >> 28 : w & 0xfu << 4 * nibble;
            dot += __builtin_convertvector(reinterpret_cast<Ints>(bits), Floats) *
                   load(factors + nibble * lanes);
          }
          const Floats first_scale = scale[row][g] - Floats{};
          const Floats last_scale = scale[row][g + together - 1] - Floats{};
          constexpr auto source = [](int i) { return i < group / nibbles ? i : i + lanes; };
          totals[row] += shuffled<source>(first_scale, last_scale) * dot;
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
