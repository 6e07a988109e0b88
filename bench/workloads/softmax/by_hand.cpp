#include <algorithm>
#include <cstring>

#include "workers/by_hand.hpp"
#include "workloads/vector_exp.hpp"

namespace {

constexpr int lanes = 32;
using Floats = float __attribute__((vector_size(lanes * sizeof(float))));

// `columns` is a multiple of `lanes`.
float max_of(const float* x, int columns) {
  Floats largest;
  std::memcpy(&largest, x, sizeof largest);
  for (int i = lanes; i < columns; i += lanes) {
    Floats next;
    std::memcpy(&next, x + i, sizeof next);
    largest = next > largest ? next : largest;
  }
  float result = largest[0];
  for (int lane = 1; lane < lanes; ++lane) result = std::max<float>(result, largest[lane]);
  return result;
}

void softmax_of_row(const float* x, float* y, int columns) {
  const float largest = max_of(x, columns);
  float sum = 0;
#pragma omp simd simdlen(32) reduction(+ : sum)
  for (int i = 0; i < columns; ++i) {
    y[i] = bench::vector_exp(x[i] - largest);
    sum += y[i];
  }
  const float scale = 1.0f / sum;
  for (int i = 0; i < columns; ++i) y[i] *= scale;
}

void softmax(const float* x, float* y, int rows, int columns) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) {
    softmax_of_row(x + row * columns, y + row * columns, columns);
  }
}

const bench::ByHand entry("softmax", softmax);

}  // namespace
