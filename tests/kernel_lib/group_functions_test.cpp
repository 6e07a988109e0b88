#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <optional>
#include <random>

#include "kernel_lib/kernels.hpp"
#include "kernel_lib/number_type.hpp"

namespace crosswarp::kernel_lib {
namespace {

// Each group ends in a partial warp and a partial quad, and the last group is smaller.
constexpr int group_size = 77, groups = 40, threads = group_size * groups - 30;

using Expected = std::optional<std::int64_t>;  // Nothing where Metal promises nothing.

// A SIMD-group or quad-group, as one of its threads sees it. Arrays start at its first lane.
struct Lanes {
  NumberType type;
  int width, present, lane, delta;
  const std::int64_t *data, *factors;
  const int *active, *votes, *sources;

  bool is_active(int other) const { return other < present && active[other] != 0; }
  Expected read(const std::int64_t* values, int other) const {
    return is_active(other) ? Expected(values[other]) : std::nullopt;
  }
  Expected shifted(int by) const {
    return read(data, lane + by >= 0 && lane + by < width ? lane + by : lane);
  }
  Expected filled(int direction, int modulo) const {
    const int place = lane % modulo + direction * (delta % modulo);
    return read(place >= 0 && place < modulo ? data : factors,
                lane / modulo * modulo + (place + modulo) % modulo);
  }
  template <class Operation>
  Expected fold(const std::int64_t* values, int end, std::int64_t result, Operation apply) const {
    for (int other = 0; other < end; ++other) {
      if (is_active(other))
        result = type.wrap(apply(type.widen(result), type.widen(values[other])));
    }
    return result;
  }
  Expected sum(int end) const { return fold(data, end, 0, std::plus()); }
  Expected product(int end) const {
    return fold(factors, end, 1, std::multiplies<std::uint64_t>());
  }
  std::int64_t ballot(const int* flags) const {
    std::int64_t bits = 0;
    for (int other = 0; other < width; ++other) {
      if (is_active(other) && flags[other] != 0) bits |= std::int64_t{1} << other;
    }
    return bits;
  }
  int first() const { return std::countr_zero(static_cast<std::uint64_t>(ballot(active))); }
};

struct Model {
  const char* name;
  Expected (*expected)(const Lanes&);
};
#define MODEL(name, ...) {name, [](const Lanes& g) -> Expected { return __VA_ARGS__; }}

constexpr Model models[] = {
    MODEL("broadcast", g.read(g.data, g.delta % g.width)),
    MODEL("broadcast_first", g.read(g.data, g.first())),
    MODEL("shuffle", g.read(g.data, g.sources[g.lane] % g.width)),
    MODEL("shuffle_xor", g.read(g.data, g.lane ^ (g.delta % g.width))),
    MODEL("shuffle_down", g.shifted(g.delta)),
    MODEL("shuffle_up", g.shifted(-g.delta)),
    MODEL("shuffle_rotate_down", g.read(g.data, (g.lane + g.delta) % g.width)),
    MODEL("shuffle_rotate_up", g.read(g.data, (g.lane + 64 - g.delta) % g.width)),
    MODEL("shuffle_and_fill_down", g.filled(1, g.width)),
    MODEL("shuffle_and_fill_up", g.filled(-1, g.width)),
    MODEL("shuffle_and_fill_down with a modulo", g.filled(1, g.width / 2)),
    MODEL("shuffle_and_fill_up with a modulo", g.filled(-1, g.width / 2)),
    MODEL("sum", g.sum(g.width)),
    MODEL("prefix_inclusive_sum", g.sum(g.lane + 1)),
    MODEL("prefix_exclusive_sum", g.sum(g.lane)),
    MODEL("product", g.product(g.width)),
    MODEL("prefix_inclusive_product", g.product(g.lane + 1)),
    MODEL("prefix_exclusive_product", g.product(g.lane)),
    MODEL("min", g.fold(g.data, g.width, g.data[g.lane], std::ranges::min)),
    MODEL("max", g.fold(g.data, g.width, g.data[g.lane], std::ranges::max)),
    MODEL("ballot", g.ballot(g.votes)),
    MODEL("active_threads_mask", g.ballot(g.active)),
    MODEL("vote::all", g.ballot(g.votes) == (std::int64_t{1} << g.width) - 1),
    MODEL("vote::any", g.ballot(g.votes) != 0),
    MODEL("all", g.ballot(g.votes) == g.ballot(g.active)),
    MODEL("any", g.ballot(g.votes) != 0),
    MODEL("is_first", g.lane == g.first()),
    // The last three are for integers only.
    MODEL("and", g.fold(g.data, g.width, -1, std::bit_and())),
    MODEL("or", g.fold(g.data, g.width, 0, std::bit_or())),
    MODEL("xor", g.fold(g.data, g.width, 0, std::bit_xor())),
};

struct Inputs {
  std::vector<std::int64_t> values, factors;
  std::vector<int> active, votes, sources, deltas;
};

Inputs make_inputs(NumberType type, int components, int delta) {
  std::mt19937_64 random(2);
  Inputs inputs;
  for (int i = 0; i < threads * components; ++i) {
    // Sums and products of these floats are exact, even as bfloats.
    inputs.values.push_back(type.wrap(type.is_float ? random() % 15 - 7 : random()));
    const std::int64_t factor = (random() % 8 == 0 ? 2 : 1) * (random() % 2 == 0 ? 1 : -1);
    inputs.factors.push_back(type.is_float ? factor : type.wrap(random() | 1));
  }
  constexpr unsigned percent_active[] = {100, 90, 50, 10}, percent_voting[] = {100, 50, 3};
  for (int i = 0; i < threads; ++i) {
    inputs.active.push_back(random() % 100 < percent_active[i / group_size % 4]);
    inputs.votes.push_back(random() % 100 < percent_voting[i / group_size % 3]);
    inputs.sources.push_back(static_cast<int>(random() % 32));
  }
  for (int group = 0; group < groups; ++group) inputs.deltas.push_back(delta < 0 ? group : delta);
  return inputs;
}

void expect_models_hold(NumberType type, int components, int delta) {
  const std::string kernel = fmt::format("all_functions<{}, {}, {}>", type.name, components, delta);
  const Inputs in = make_inputs(type, components, delta);
  const auto checked = std::span(models).first(std::size(models) - (type.is_float ? 3 : 0));
  std::vector<std::int64_t> results(2 * checked.size() * components * threads);
  load_kernels("group_functions.metal")[kernel](
      {Array::view(in.values), Array::view(in.factors), Array::view(in.active),
       Array::view(in.votes), Array::view(in.sources), Array::view(in.deltas),
       Array::view(results)},
      {.total_threads = threads, .group_size = group_size});

  const std::int64_t* row = results.data();
  for (const int width : {32, 4}) {
    for (const Model& model : checked) {
      for (int at = 0; at < components * threads; ++at) {
        const int i = at % threads, local = i % group_size, lane = local % width;
        const Lanes lanes{.type = type,
                          .width = width,
                          .present = lane + std::min(group_size - local, threads - i),
                          .lane = lane,
                          .delta = in.deltas[i / group_size],
                          .data = &in.values[at - lane],
                          .factors = &in.factors[at - lane],
                          .active = &in.active[i - lane],
                          .votes = &in.votes[i - lane],
                          .sources = &in.sources[i - lane]};
        const Expected expected = in.active[i] != 0 ? model.expected(lanes) : 0;
        if (!expected || *expected == row[at]) continue;
        ADD_FAILURE() << fmt::format("{}: {} over {} lanes gave {} in thread {}, not {}", kernel,
                                     model.name, width, row[at], i, *expected);
        break;
      }
      row += components * threads;
    }
  }
}

constexpr NumberType float_types[] = {
    {"float", 64, true, true}, {"half", 64, true, true}, {"bfloat", 64, true, true}};

TEST(GroupFunctions, MatchAScalarModelForIntegers) {
  for (const NumberType type : integer_types) expect_models_hold(type, 1, -1);
}

TEST(GroupFunctions, MatchAScalarModelForFloats) {
  for (const NumberType type : float_types) expect_models_hold(type, 1, -1);
}

TEST(GroupFunctions, MatchAScalarModelForVectors) {
  expect_models_hold({"half", 64, true, true}, 3, -1);
  expect_models_hold({"uint", 32, false}, 2, -1);
}

TEST(GroupFunctions, MatchAScalarModelForConstantDistances) {
  for (const int delta : {1, 19}) expect_models_hold({"int", 32, true}, 1, delta);
}

TEST(GroupFunctions, MinAndMaxIgnoreNans) {
  const std::vector<float> values{NAN, 3, -2, NAN, 7, NAN, 5, 6};
  std::vector<float> results(4 * values.size());
  load_kernels("group_functions.metal")["extremes"]({Array::view(values), Array::view(results)},
                                                    {.total_threads = 8, .group_size = 8});
  EXPECT_THAT(std::vector(results.begin(), results.begin() + 4),
              testing::ElementsAre(-2, 7, -2, 3));
  EXPECT_THAT(std::vector(results.end() - 4, results.end()), testing::ElementsAre(-2, 7, 5, 7));
}

}  // namespace
}  // namespace crosswarp::kernel_lib
