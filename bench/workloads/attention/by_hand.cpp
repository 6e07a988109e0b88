#include <algorithm>
#include <cmath>

#include "workers/by_hand.hpp"
#include "workloads/vector_exp.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

// The queries that share a key head go together, so each key and value is converted once.
constexpr int size = 128, sharing = 4, block = 64;

struct Queries {
  float q[sharing][size], out[sharing][size], largest[sharing], sum[sharing];
  float scores[sharing][block];

  void score(const _Float16* keys) {
    for (int i = 0; i < block; i += 2) {
      Floats dots[2 * sharing] = {};
      for (int d = 0; d < size; d += lanes) {
        const Floats first = load(keys + i * size + d), second = load(keys + (i + 1) * size + d);
        for (int h = 0; h < sharing; ++h) {
          dots[2 * h] += load(&q[h][d]) * first;
          dots[2 * h + 1] += load(&q[h][d]) * second;
        }
      }
      for (int j = 0; j < 2 * sharing; ++j) scores[j / 2][i + j % 2] = sum_of(dots[j]);
    }
  }

  void turn_scores_into_weights(int h) {
    const float next = std::max(largest[h], largest_of(scores[h], block));
    float added = 0;
#pragma omp simd reduction(+ : added)
    for (int i = 0; i < block; ++i) added += scores[h][i] = vector_exp(scores[h][i] - next);
    const float shrink = vector_exp(largest[h] - next);
    for (float& element : out[h]) element *= shrink;
    sum[h] = sum[h] * shrink + added;
    largest[h] = next;
  }

  void add(const _Float16* values) {
    for (int d = 0; d < size; d += 2 * lanes) {
      Floats sums[sharing][2];
      for (int j = 0; j < 2 * sharing; ++j)
        sums[j / 2][j % 2] = load(&out[j / 2][d + j % 2 * lanes]);
      for (int i = 0; i < block; ++i) {
        const Floats first = load(values + i * size + d);
        const Floats second = load(values + i * size + d + lanes);
        for (int h = 0; h < sharing; ++h) {
          sums[h][0] += scores[h][i] * first;
          sums[h][1] += scores[h][i] * second;
        }
      }
      for (int j = 0; j < 2 * sharing; ++j)
        store(&out[j / 2][d + j % 2 * lanes], sums[j / 2][j % 2]);
    }
  }
};

void attention(const _Float16* queries, const _Float16* keys, const _Float16* values, _Float16* out,
               int heads, int key_heads, int length, float scale) {
#pragma omp parallel for
  for (int head = 0; head < heads; head += sharing) {
    Queries state = {};
    for (int h = 0; h < sharing; ++h) {
      state.largest[h] = -INFINITY;
      for (int d = 0; d < size; d += lanes) {
        store(&state.q[h][d], scale * load(queries + (head + h) * size + d));
      }
    }
    const int first = head / (heads / key_heads) * length;
    for (int i = first; i < first + length; i += block) {
      state.score(keys + i * size);
      for (int h = 0; h < sharing; ++h) state.turn_scores_into_weights(h);
      state.add(values + i * size);
    }
    for (int h = 0; h < sharing; ++h) {
      for (int d = 0; d < size; d += lanes) {
        store(out + (head + h) * size + d, load(&state.out[h][d]) / state.sum[h]);
      }
    }
  }
}

const ByHand entry("attention", attention);

}  // namespace
