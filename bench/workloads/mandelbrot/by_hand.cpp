#include <cstring>

#include "workers/by_hand.hpp"
#include "workloads/vectors.hpp"

namespace {

// Two registers of pixels, so that one's arithmetic hides the other's latency.
constexpr int lanes = 2 * bench::lanes;
using Floats = float __attribute__((vector_size(lanes * sizeof(float))));
using Ints = int __attribute__((vector_size(lanes * sizeof(int))));

void count_steps(const Floats& cx, float cy, int max_steps, int* steps) {
  Floats x{}, y{};
  Ints count{};
  for (int step = 0; step < max_steps; ++step) {
    // -1 or 0. A point that has left the disc never comes back.
    const Ints inside = x * x + y * y <= 4.0f;
    count -= inside;
    int any_inside = 0;
    for (int lane = 0; lane < lanes; ++lane) any_inside |= inside[lane];
    if (!any_inside) break;
    const Floats next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
  }
  std::memcpy(steps, &count, sizeof count);
}

// `size` is a multiple of `lanes`.
void mandelbrot(int* steps, int size, int max_steps) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; column += lanes) {
      Floats cx{};
      for (int lane = 0; lane < lanes; ++lane) cx[lane] = -2.0f + 3.0f * (column + lane) / size;
      count_steps(cx, -1.5f + 3.0f * row / size, max_steps, steps + row * size + column);
    }
  }
}

const bench::ByHand entry("mandelbrot", mandelbrot);

}  // namespace
