#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

void append(Threads& to, const Threads& more) { to.insert(to.end(), more.begin(), more.end()); }

// Leaves active the threads for which `test` is not zero, and returns the rest.
template <class Test>
Threads keep(Flow& flow, Test test) {
  Threads rest;
  for (Thread* thread : std::exchange(flow.active, {})) {
    (test(*thread) ? flow.active : rest).push_back(thread);
  }
  return rest;
}

template <class Action>
Statement for_each_thread(std::string text, const Action& action) {
  return {std::move(text), [=](Flow& flow, Memory& memory) {
            for (Thread* thread : flow.active) action(*thread, memory);
          }};
}

Statement simple_statement(Dice& dice, const Scope& scope) {
  const Expression a = random_value(dice, scope, 3);
  const Expression b = random_value(dice, scope, 1);
  const Word v = dice.below(variable_count);
  const Word slot = dice.below(output_slots - variable_count);
  switch (dice.below(8)) {
    case 0:
    case 1:
      return for_each_thread(fmt::format("SLOT({}) += {};\n", slot, a.text),
                             [=](Thread& t, Memory& m) { m.slot(t, slot) += a.value(t, m); });
    case 2:
      return for_each_thread(
          fmt::format("own[{} % {}u] = {};\n", b.text, private_size, a.text),
          [=](Thread& t, Memory& m) { t.array[b.value(t, m) % private_size] = a.value(t, m); });
    case 3:
      return for_each_thread(
          fmt::format("atomic_fetch_add_explicit(&bins[{} % {}u], {}, memory_order_relaxed);\n",
                      b.text, bin_count, a.text),
          [=](Thread& t, Memory& m) { m.bins[b.value(t, m) % bin_count] += a.value(t, m); });
    case 4:
      return for_each_thread(fmt::format("v{} += {};\n", v, b.text),
                             [=](Thread& t, Memory& m) { t.variables[v] += b.value(t, m); });
    default:
      return for_each_thread(fmt::format("v{} = {};\n", v, a.text),
                             [=](Thread& t, Memory& m) { t.variables[v] = a.value(t, m); });
  }
}

struct WarpFunction {
  const char* format;
  // Of the active lanes' values, for the thread in `lane`.
  Word (*apply)(const std::map<Word, Word>& lanes, Word lane);
};

template <class Term>
Word sum_over(const std::map<Word, Word>& lanes, Term term) {
  Word sum = 0;
  for (const auto& [lane, value] : lanes) sum += term(lane, value);
  return sum;
}

constexpr auto warp_functions = std::to_array<WarpFunction>({
    {"simd_sum({})",
     [](const auto& lanes, Word) { return sum_over(lanes, [](Word, Word x) { return x; }); }},
    {"simd_prefix_exclusive_sum({})",
     [](const auto& lanes, Word own) {
       return sum_over(lanes, [=](Word lane, Word x) { return lane < own ? x : 0; });
     }},
    {"uint(simd_vote::vote_t(simd_ballot(({} & 1u) != 0)))",
     [](const auto& lanes, Word) {
       return sum_over(lanes, [](Word lane, Word x) { return (x & 1) << lane; });
     }},
    {"simd_broadcast_first({})", [](const auto& lanes, Word) { return lanes.begin()->second; }},
});

Statement warp_statement(Dice& dice, const Scope& scope) {
  const WarpFunction function = warp_functions[dice.below(warp_functions.size())];
  const Expression operand = random_value(dice, scope, 2);
  const Word v = dice.below(variable_count);
  return {fmt::format("v{} += {};\n", v, fmt::format(fmt::runtime(function.format), operand.text)),
          [=](Flow& flow, Memory& memory) {
            std::map<Word, std::map<Word, Word>> warps;
            for (const Thread* t : flow.active) {
              warps[t->index / 32][t->index % 32] = operand.value(*t, memory);
            }
            for (Thread* t : flow.active) {
              t->variables[v] += function.apply(warps[t->index / 32], t->index % 32);
            }
          }};
}

Statement exchange_statement(Dice& dice, const Scope& scope) {
  const Expression sent = random_value(dice, scope, 2);
  const Expression partner = random_value(dice, scope, 2);
  const Word v = dice.below(variable_count);
  return {fmt::format("BARRIER; shared[index] = {}; BARRIER; v{} += shared[{} % group_threads];\n",
                      sent.text, v, partner.text),
          [=](Flow& flow, Memory& m) {
            for (const Thread* t : flow.active) m.shared[t->index] = sent.value(*t, m);
            for (Thread* t : flow.active) {
              t->variables[v] += m.shared[partner.value(*t, m) % m.group_threads];
            }
          }};
}

Statement jump(Dice& dice, const Scope& scope) {
  if (!scope.may_break || dice.one_in(5)) {
    return {"return;\n", [](Flow& flow, Memory&) { flow.active.clear(); }};
  }
  const bool breaks = dice.one_in(2);
  return {breaks ? "break;\n" : "continue;\n", [=](Flow& flow, Memory&) {
            append(breaks ? flow.broke : flow.continued, std::exchange(flow.active, {}));
          }};
}

Statement sequence(const Statement& a, const Statement& b) {
  return {a.text + b.text, [a = a.run, b = b.run](Flow& flow, Memory& memory) {
            a(flow, memory);
            b(flow, memory);
          }};
}

Statement if_statement(Dice& dice, Scope scope) {
  Expression test = random_uniform(dice, scope);
  if (dice.one_in(4)) {
    test = {fmt::format("(({} & 1u) != 0)", test.text),
            [whole = test.value](const Thread& t, const Memory& m) { return whole(t, m) & 1; }};
  } else {
    test = random_condition(dice, scope, 2);
    scope.is_uniform = false;
  }
  Statement taken = random_block(dice, scope, dice.below(3));
  if (dice.one_in(scope.may_break ? 2 : 6)) taken = sequence(taken, jump(dice, scope));
  const Statement other = random_block(dice, scope, dice.one_in(2) ? 0 : dice.below(3));
  return {fmt::format("if {} {{\n{}}} else {{\n{}}}\n", test.text, taken.text, other.text),
          [=](Flow& flow, Memory& memory) {
            Threads rest = keep(flow, [&](const Thread& t) { return test.value(t, memory); });
            taken.run(flow, memory);
            std::swap(flow.active, rest);
            other.run(flow, memory);
            append(flow.active, rest);
          }};
}

Statement switch_statement(Dice& dice, Scope scope) {
  const Expression key = random_value(dice, scope, 2);
  scope.is_uniform = scope.may_break = false;
  const std::array cases{random_block(dice, scope, 1), random_block(dice, scope, 1),
                         random_block(dice, scope, 1)};
  return {fmt::format("switch ({} % 4u) {{\ncase 0: {}break;\ncase 1: {}break;\ncase 2: {}}}\n",
                      key.text, cases[0].text, cases[1].text, cases[2].text),
          [=](Flow& flow, Memory& memory) {
            std::array<Flow, 4> ways;
            for (Thread* t : std::exchange(flow.active, {})) {
              ways[key.value(*t, memory) % 4].active.push_back(t);
            }
            for (std::size_t i = 0; i < ways.size(); ++i) {
              if (i < cases.size()) cases[i].run(ways[i], memory);
              append(flow.active, ways[i].active);
            }
          }};
}

Statement loop_statement(Dice& dice, Scope scope) {
  const bool uniform = dice.one_in(2);
  const auto operand = [&] {
    return uniform ? random_uniform(dice, scope) : random_value(dice, scope, 1);
  };
  const Expression start = operand();
  const Expression bound = operand();
  const Word step = dice.pick<Word>({1, 1, 16, 32, 64});
  const Word i = scope.loops++;
  // A loop may hold barriers only if no thread leaves it early and goes on.
  scope.is_uniform &= uniform && dice.one_in(2);
  scope.may_break = !scope.is_uniform;
  if (scope.is_uniform) scope.uniform_loops = scope.loops;
  const Statement body = random_block(dice, scope, 1 + dice.below(3));
  const Word first_limit = 2 * step;
  const Word last_limit = 5 * step;
  return {fmt::format("for (uint i{0} = {1} % {2}u; i{0} <= {3} % {4}u; i{0} += {5}u) {{\n{6}}}\n",
                      i, start.text, first_limit, bound.text, last_limit, step, body.text),
          [=](Flow& outer, Memory& memory) {
            Flow flow{.active = std::exchange(outer.active, {}), .broke = {}, .continued = {}};
            for (Thread* t : flow.active) t->counters[i] = start.value(*t, memory) % first_limit;
            while (!flow.active.empty()) {
              append(flow.broke, keep(flow, [&](const Thread& t) {
                       return t.counters[i] <= bound.value(t, memory) % last_limit;
                     }));
              body.run(flow, memory);
              append(flow.active, std::exchange(flow.continued, {}));
              for (Thread* t : flow.active) t->counters[i] += step;
            }
            outer.active = flow.broke;
          }};
}

// The first barrier keeps the write from racing with earlier reads.
Statement farewell_statement(Dice& dice, const Scope& scope) {
  const Expression test = random_condition(dice, scope, 2);
  const Expression left = random_value(dice, scope, 1);
  return {fmt::format("BARRIER; if {} {{ shared[index] = {}; return; }}\n", test.text, left.text),
          [=](Flow& flow, Memory& m) {
            for (const Thread* t :
                 keep(flow, [&](const Thread& each) { return !test.value(each, m); })) {
              m.shared[t->index] = left.value(*t, m);
            }
          }};
}

Statement random_statement(Dice& dice, Scope scope) {
  const Word kind = dice.below(16);
  if (kind < 2 && scope.uses_warps) return warp_statement(dice, scope);
  if (kind < 5 && scope.uses_groups && scope.is_uniform && dice.one_in(2)) {
    const Statement exchange = exchange_statement(dice, scope);
    return dice.one_in(3) ? sequence(farewell_statement(dice, scope), exchange) : exchange;
  }
  if (kind < 8 || scope.depth++ == max_depth) return simple_statement(dice, scope);
  if (kind < 12) return if_statement(dice, scope);
  return kind < 15 ? loop_statement(dice, scope) : switch_statement(dice, scope);
}

}  // namespace

Statement random_block(Dice& dice, const Scope& scope, Word statements) {
  Statement block{"", [](Flow&, Memory&) {}};
  for (Word i = 0; i < statements; ++i) block = sequence(block, random_statement(dice, scope));
  return block;
}

}  // namespace crosswarp::test
