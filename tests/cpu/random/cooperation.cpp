// Statements in which the threads of a warp or a group work together. One that writes group memory
// starts with a barrier, so that it does not race with earlier reads.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <optional>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

/// The values of a warp's active lanes.
using Lanes = std::array<std::optional<Word>, 32>;

struct WarpFunction {
  const char* name;  ///< In frame.metal and frame.cu.
  Word (*apply)(const Lanes& lanes, Word lane, Word distance);
};

Word fold(const Lanes& lanes, Word result, Word (*step)(Word result, Word value, Word lane),
          Word end = 32) {
  for (Word lane = 0; lane < end; ++lane) {
    if (lanes[lane]) result = step(result, *lanes[lane], lane);
  }
  return result;
}

Word add(Word sum, Word value, Word /*lane*/) { return sum + value; }
Word vote(Word votes, Word value, Word lane) { return votes | (value & 1) << lane; }
Word of_lane(const Lanes& lanes, Word lane) { return lane < 32 ? lanes[lane].value_or(0) : 0; }

constexpr auto warp_functions = std::to_array<WarpFunction>({
    {"warp_sum", [](const Lanes& lanes, Word, Word) { return fold(lanes, 0, add); }},
    {"warp_real_sum",
     [](const Lanes& lanes, Word, Word) {
       return fold(lanes, 0, [](Word sum, Word x, Word) { return sum + (x & 255); });
     }},
    {"warp_min",
     [](const Lanes& lanes, Word, Word) {
       return fold(lanes, UINT_MAX, [](Word least, Word x, Word) { return std::min(least, x); });
     }},
    {"warp_xor",
     [](const Lanes& lanes, Word, Word) {
       return fold(lanes, 0, [](Word bits, Word x, Word) { return bits ^ x; });
     }},
    {"warp_prefix_sum",
     [](const Lanes& lanes, Word own, Word) { return fold(lanes, 0, add, own); }},
    {"warp_ballot", [](const Lanes& lanes, Word, Word) { return fold(lanes, 0, vote); }},
    {"warp_any", [](const Lanes& lanes, Word, Word) -> Word { return fold(lanes, 0, vote) != 0; }},
    {"warp_first",
     [](const Lanes& lanes, Word, Word) {
       return **std::ranges::find_if(lanes, [](const auto& lane) { return lane.has_value(); });
     }},
    {"warp_read", [](const Lanes& lanes, Word, Word lane) { return of_lane(lanes, lane); }},
    {"warp_down", [](const Lanes& lanes, Word own, Word by) { return of_lane(lanes, own + by); }},
    {"warp_up", [](const Lanes& lanes, Word own, Word by) { return of_lane(lanes, own - by); }},
    {"warp_across", [](const Lanes& lanes, Word own, Word by) { return of_lane(lanes, own ^ by); }},
});

/// Each thread's element of `shared`, and the others'.
struct Shared {
  explicit Shared(const Plan& plan) : element(*plan.shared), stride(plan.shared_stride) {}

  Word get(const Memory& memory, Word index) const {
    return element.load(memory.shared, index * stride);
  }
  void put(Memory& memory, Word index, Word value) const {
    element.store(memory.shared, index * stride, value);
  }

  Element element;
  Word stride;
};

Statement publish(const Shared& shared, const Expression& value) {
  return for_each_thread(fmt::format("BARRIER; put(&SHARED(index), {});\n", value.text),
                         [=](Thread& t, Memory& m) { shared.put(m, t.index, value.value(t, m)); });
}

Statement collect(Dice& dice, const Shared& shared, const char* barrier, const Expression& from) {
  const Word v = dice.below(variable_count);
  return for_each_thread(
      fmt::format("{} v{} += to_word(SHARED({}));\n", barrier, v, from.text),
      [=](Thread& t, Memory& m) { t.variables[v] += shared.get(m, from.value(t, m)); });
}

Statement farewell(Dice& dice, const Scope& scope) {
  const Shared shared(*scope.plan);
  const Expression test = random_condition(dice, scope, 2);
  const Expression left = random_value(dice, scope, 1);
  return {
      fmt::format("BARRIER; if {} {{ put(&SHARED(index), {}); return; }}\n", test.text, left.text),
      [=](Flow& flow, Memory& m) {
        Threads staying = keep(flow, m, test);
        for (const Thread* t : flow.active) shared.put(m, t->index, left.value(*t, m));
        flow.active = std::move(staying);
      }};
}

// In each round, a thread adds another's element to its own.
struct Rounds {
  const char* name;  ///< A macro of frame.inc.
  bool halves;
  std::optional<Word> (*partner)(Word index, Word step);
};

Statement rounds(Dice& dice, const Scope& scope) {
  using Partner = std::optional<Word>;
  const auto kind = dice.pick<Rounds>({
      {"TREE_SUM", true, [](Word i, Word s) { return i < s ? Partner(i + s) : Partner(); }},
      {"INTERLEAVED_SUM", false,
       [](Word i, Word s) { return i % (2 * s) == 0 ? Partner(i + s) : Partner(); }},
      {"SCAN", false, [](Word i, Word s) { return i >= s ? Partner(i - s) : Partner(); }},
  });
  const Shared shared(*scope.plan);
  return {fmt::format("BARRIER; {}\n", kind.name), [=](Flow& flow, Memory& m) {
            const int count = std::bit_width(m.group_threads - 1);
            for (int round = 0; round < count; ++round) {
              const Word step = 1U << (kind.halves ? count - 1 - round : round);
              std::vector<std::pair<Word, Word>> sums;
              for (const Thread* t : flow.active) {
                const Partner partner = kind.partner(t->index, step);
                if (!partner || *partner >= m.group_threads) continue;
                sums.emplace_back(t->index, shared.get(m, t->index) + shared.get(m, *partner));
              }
              for (const auto& [index, sum] : sums) shared.put(m, index, sum);
            }
          }};
}

// The group loads a tile together, and then each thread walks through it.
Statement tile_statement(Dice& dice, const Scope& scope) {
  const Expression start = remainder(random_uniform(dice, scope), constant(100));
  const Word length = dice.pick<Word>({3, 8, 16, 33, tile_words});
  const Word step = dice.pick<Word>({0, 0, 1, 16});
  const Word v = dice.below(variable_count);
  return {fmt::format("BARRIER;\nfor (uint k = index; k < TILE_WORDS; k += group_threads) "
                      "tile[k] = read_if_inside(input, {0} + k, input_words);\nBARRIER;\n"
                      "for (uint k = 0; k < {1}; ++k) v{2} = v{2} * 3 + tile[(local.x * {3} + k) % "
                      "TILE_WORDS];\n",
                      start.text, length, v, step),
          [=](Flow& flow, Memory& m) {
            for (const Thread* t : flow.active) {
              for (Word k = t->index; k < tile_words; k += m.group_threads) {
                m.tile[k] =
                    word_element().load(std::as_bytes(std::span(m.input)), start.value(*t, m) + k);
              }
            }
            for (Thread* t : flow.active) {
              for (Word k = 0; k < length; ++k) {
                t->variables[v] =
                    t->variables[v] * 3 + m.tile[(t->local[0] * step + k) % tile_words];
              }
            }
          }};
}

Expression any_member(Dice& dice, const Scope& scope) {
  return remainder(
      random_value(dice, scope, 2),
      {"group_threads", [](const Thread&, const Memory& m) { return m.group_threads; }});
}

}  // namespace

Statement warp_statement(Dice& dice, const Scope& scope) {
  const WarpFunction function = warp_functions[dice.below(warp_functions.size())];
  const Expression operand = random_value(dice, scope, 2);
  // Metal wants one distance for the whole warp, unless it is a lane's number.
  const bool varies = std::string_view(function.name) == "warp_read" && dice.one_in(2);
  const Expression distance =
      remainder(varies ? random_value(dice, scope, 1) : random_uniform(dice, scope), constant(32));
  const Word v = dice.below(variable_count);
  return {fmt::format("v{} += {}({}, {}, lane);\n", v, function.name, operand.text, distance.text),
          [=](Flow& flow, Memory& m) {
            std::vector<Lanes> warps((m.group_threads + 31) / 32);
            for (const Thread* t : flow.active) {
              warps[t->index / 32][t->index % 32] = operand.value(*t, m);
            }
            for (Thread* t : flow.active) {
              t->variables[v] +=
                  function.apply(warps[t->index / 32], t->index % 32, distance.value(*t, m));
            }
          }};
}

Statement group_atomic(Dice& dice, const Scope& scope) {
  const Expression key = remainder(random_value(dice, scope, 1), constant(bin_count));
  const Expression value = random_value(dice, scope, 1);
  Statement update = for_each_thread(
      fmt::format("atomic_add(&counts[{}], {});\n", key.text, value.text),
      [=](Thread& t, Memory& m) { m.counts[key.value(t, m)] += value.value(t, m); });
  if (!scope.is_uniform) return update;
  const Expression read = remainder(random_value(dice, scope, 1), constant(bin_count));
  const Word v = dice.below(variable_count);
  return sequence(
      update, for_each_thread(
                  fmt::format("BARRIER; v{} += atomic_get(&counts[{}]); BARRIER;\n", v, read.text),
                  [=](Thread& t, Memory& m) { t.variables[v] += m.counts[read.value(t, m)]; }));
}

Statement exchange(Dice& dice, const Scope& scope) {
  const Shared shared(*scope.plan);
  Statement sent = publish(shared, random_value(dice, scope, 2));
  if (dice.one_in(4)) sent = sequence(farewell(dice, scope), sent);
  if (!scope.plan->uses_warps || !dice.one_in(4)) {
    return sequence(sent, collect(dice, shared, "BARRIER;", any_member(dice, scope)));
  }
  const Word bits = dice.below(32);
  const Expression in_warp{fmt::format("min(index ^ {}u, group_threads - 1)", bits),
                           [=](const Thread& t, const Memory& m) {
                             return std::min(t.index ^ bits, m.group_threads - 1);
                           }};
  return sequence(sent, collect(dice, shared, "WARP_BARRIER;", in_warp));
}

Statement group_collective(Dice& dice, const Scope& scope) {
  if (dice.one_in(3)) return tile_statement(dice, scope);
  const Shared shared(*scope.plan);
  const Statement sent = publish(shared, random_value(dice, scope, 2));
  const Statement summed = sequence(sent, rounds(dice, scope));
  const Expression from = dice.one_in(2) ? constant(0) : any_member(dice, scope);
  return sequence(summed, collect(dice, shared, "", from));
}

}  // namespace crosswarp::test
