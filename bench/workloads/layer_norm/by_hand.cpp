#include <cmath>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

// Four sums at once hide the adder's latency. `columns` is a multiple of four vectors.
template <class Term>
float mean_of(int columns, Term term) {
  Floats sums[4] = {};
  for (int i = 0; i < columns; i += 4 * lanes) {
    for (int j = 0; j < 4; ++j) sums[j] += term(i + j * lanes);
  }
  return sum_of(sums[0] + sums[1] + sums[2] + sums[3]) / columns;
}

template <class T>
void layer_norm(const T* x, const T* gain, const T* bias, T* y, int rows, int columns,
                float epsilon) {
#pragma omp parallel for firstprivate(gain, bias, columns)
  for (int row = 0; row < rows; ++row) {
    const T* in = x + row * columns;
    T* out = y + row * columns;
    const float mean = mean_of(columns, [&](int i) { return load(in + i); });
    const float variance = mean_of(columns, [&](int i) {
      const Floats centred = load(in + i) - mean;
      return centred * centred;
    });
    const float scale = 1 / std::sqrt(variance + epsilon);
    for (int i = 0; i < columns; i += lanes) {
      __builtin_prefetch(in + columns + i);
      store(out + i, (load(in + i) - mean) * scale * load(gain + i) + load(bias + i));
    }
  }
}

const ByHand in_half("layer_norm_half", layer_norm<_Float16>);
const ByHand in_bfloat("layer_norm_bfloat", layer_norm<Bfloat>);

}  // namespace
