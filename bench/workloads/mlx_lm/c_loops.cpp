// mlx-lm's jobs, written for the CPU. by_hand.py calls them.
#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "workloads/vector_exp.hpp"
#include "workloads/vectors.hpp"

namespace {

using namespace bench;

constexpr int state_size = 128;

float widened(Bfloat value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
}

float softplus(float x) { return std::log1p(std::exp(x)); }

void widen(const Bfloat* from, float* to, int count) {
  for (int i = 0; i < count; i += lanes) store(to + i, load(from + i));
}

/// The sum of `term(i)` over the vectors of a row of the state.
template <class Term>
float row_sum(Term term) {
  Floats sums[2] = {};
#pragma GCC unroll 16
  for (int i = 0; i < state_size; i += lanes) sums[i / lanes % 2] += term(i);
  return sum_of(sums[0] + sums[1]);
}

/// Writes the powers of `x` less its largest, and returns their sum. `log_sum` is for `x` itself.
float exponentiate(const float* x, float* powers, int count, float& log_sum) {
  const float largest = largest_of(x, count);
  float sum = 0;
#pragma omp simd simdlen(32) reduction(+ : sum)
  for (int i = 0; i < count; ++i) sum += powers[i] = vector_exp(x[i] - largest);
  log_sum = largest + std::log(sum);
  return sum;
}

}  // namespace

#pragma GCC visibility push(default)

// A head's state stays in the cache for all tokens. Four of its rows go together, to hide the
// latency of their sums.
extern "C" void gated_delta(const Bfloat* q, const Bfloat* k, const Bfloat* v, const Bfloat* a,
                            const Bfloat* b, const Bfloat* a_log, const Bfloat* dt_bias,
                            const float* state, Bfloat* y, float* new_state, int tokens,
                            int key_heads, int heads) {
  constexpr int size = state_size, tile = 4;
#pragma omp parallel for
  for (int head = 0; head < heads; ++head) {
    const float* from = state + head * size * size;
    float* to = new_state + head * size * size;
    for (int token = 0; token < tokens; ++token, from = to) {
      const int at = token * heads + head, key_at = token * key_heads + head / (heads / key_heads);
      const float decay = std::exp(-std::exp(widened(a_log[head])) *
                                   softplus(widened(a[at]) + widened(dt_bias[head])));
      const float beta = 1 / (1 + std::exp(-widened(b[at])));
      alignas(Floats) float query[size], key[size], out[size];
      widen(q + key_at * size, query, size);
      widen(k + key_at * size, key, size);
      const float overlap = row_sum([&](int i) { return load(query + i) * load(key + i); });
      for (int first = 0; first < size; first += tile) {
        Floats recalled[tile] = {}, read[tile] = {};
        for (int i = 0; i < size; i += lanes) {
          for (int row = 0; row < tile; ++row) {
            const Floats old = load(from + (first + row) * size + i);
            recalled[row] += old * load(key + i);
            read[row] += old * load(query + i);
          }
        }
        float delta[tile];
        for (int row = 0; row < tile; ++row) {
          delta[row] = beta * (widened(v[at * size + first + row]) - decay * sum_of(recalled[row]));
          out[first + row] = decay * sum_of(read[row]) + delta[row] * overlap;
        }
        for (int i = 0; i < size; i += lanes) {
          const Floats part = load(key + i);
          for (int row = 0; row < tile; ++row) {
            const int element = (first + row) * size + i;
            store(to + element, decay * load(from + element) + delta[row] * part);
          }
        }
      }
      for (int i = 0; i < size; i += lanes) store(y + at * size + i, load(out + i));
    }
  }
}

extern "C" void ssm(const Bfloat* x, const Bfloat* a_log, const Bfloat* b, const Bfloat* c,
                    const Bfloat* d, const Bfloat* dt, const Bfloat* dt_bias, const float* state,
                    Bfloat* y, float* new_state, int batch, int heads, int head_size) {
#pragma omp parallel for
  for (int at = 0; at < batch * heads; ++at) {
    const int head = at % heads;
    const float step = std::clamp(softplus(widened(dt[at]) + widened(dt_bias[head])), 1e-3f, 100.f);
    const float decay = std::exp(-std::exp(widened(a_log[head])) * step);
    alignas(Floats) float into[state_size], out_of[state_size];
    widen(b + at / heads * state_size, into, state_size);
    widen(c + at / heads * state_size, out_of, state_size);
    for (int first = at * head_size; first < (at + 1) * head_size; first += lanes) {
      const Floats inputs = load(x + first);
      Floats outputs = inputs * widened(d[head]);
      for (int row = 0; row < lanes; ++row) {
        const float* from = state + (first + row) * state_size;
        float* to = new_state + (first + row) * state_size;
        outputs[row] += row_sum([&, input = inputs[row] * step](int i) {
          const Floats next = decay * load(from + i) + input * load(into + i);
          store(to + i, next);
          return next * load(out_of + i);
        });
      }
      store(y + first, outputs);
    }
  }
}

// A byte holds one weight, plus 1, for each quarter of the outputs. They are masked and not
// shifted, and each is used for two tokens.
extern "C" void bitnet(const Bfloat* x, const std::uint8_t* weights, const Bfloat* scale, Bfloat* y,
                       int tokens, int inputs, int outputs) {
  using Bytes = std::uint8_t __attribute__((vector_size(lanes)));
  std::vector<float> wide(tokens * inputs), totals(tokens), out(tokens * outputs);
  widen(x, wide.data(), tokens * inputs);
  for (int token = 0; token < tokens; ++token) {
    Floats sum = {};
    for (int i = 0; i < inputs; i += lanes) sum += load(&wide[token * inputs + i]);
    totals[token] = sum_of(sum);
  }
#pragma omp parallel for
  for (int row = 0; row < outputs / 4; ++row) {
    for (int token = 0; token < tokens; token += 2) {
      Floats sums[2][4] = {};
      for (int i = 0; i < inputs; i += lanes) {
        const Ints bytes =
            __builtin_convertvector(load_as<Bytes>(weights + row * inputs + i), Ints);
        for (int part = 0; part < 4; ++part) {
          const Floats weight = __builtin_convertvector(bytes & 3 << 2 * part, Floats);
          for (int t = 0; t < 2; ++t)
            sums[t][part] += weight * load(&wide[(token + t) * inputs + i]);
        }
      }
      for (int t = 0; t < 2; ++t) {
        for (int part = 0; part < 4; ++part) {
          out[(token + t) * outputs + part * outputs / 4 + row] =
              sum_of(sums[t][part]) / (1 << 2 * part) - totals[token + t];
        }
      }
    }
  }
  for (int i = 0; i < tokens * outputs; i += lanes) store(y + i, load(&out[i]) * widened(*scale));
}

// Each power is computed once, and serves both the loss and its gradient.
extern "C" void kl_loss(const float* q, const float* p, float* loss, float* gradient, int rows,
                        int columns) {
  float total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int row = 0; row < rows; ++row) {
    thread_local std::vector<float> kept;
    kept.resize(columns);
    const float *own = q + row * columns, *wanted = p + row * columns;
    float *out = gradient + row * columns, *powers = kept.data();
    float own_offset = 0, wanted_offset = 0, mean = 0;
    const float own_scale = 1 / exponentiate(own, out, columns, own_offset);
    const float wanted_scale = 1 / exponentiate(wanted, powers, columns, wanted_offset);
#pragma omp simd simdlen(32) reduction(+ : mean)
    for (int i = 0; i < columns; ++i) {
      const float share = powers[i] * wanted_scale;
      mean += share * (wanted[i] - own[i]);
      out[i] = out[i] * own_scale - share;
    }
    total += mean + own_offset - wanted_offset;
  }
  *loss = total;
}

#pragma GCC visibility pop
