// Control flow, and the choice of each statement.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

void append(Threads& to, const Threads& more) { to.insert(to.end(), more.begin(), more.end()); }

Statement nothing() {
  return {"", [](Flow&, Memory&) {}};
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

Statement if_statement(Dice& dice, const Scope& outer) {
  Scope scope = outer;
  Expression test = random_uniform(dice, scope);
  if (dice.one_in(4)) {
    test = combine({"(({} & {}) != 0)", [](Word a, Word b) { return a & b; }}, test, constant(1));
  } else if (dice.one_in(3)) {
    // Most warps pass such a test whole.
    const Expression position = random_position(dice, scope);
    test = combine({"({} < {})", [](Word a, Word b) -> Word { return a < b; }}, position,
                   opaque(dice.pick<Word>({1, 16, 32, 50, 64, 150, 1000}), *scope.plan));
    scope.is_uniform = false;
  } else {
    test = random_condition(dice, scope, 2);
    scope.is_uniform = false;
  }
  Statement taken = random_block(dice, scope, dice.below(3));
  if (dice.one_in(scope.may_break ? 2 : 8)) taken = sequence(taken, jump(dice, scope));
  const Statement other = random_block(dice, scope, dice.one_in(2) ? 0 : dice.below(3));
  return {fmt::format("if {} {{\n{}}} else {{\n{}}}\n", test.text, taken.text, other.text),
          [=](Flow& flow, Memory& memory) {
            Threads rest = keep(flow, memory, test);
            taken.run(flow, memory);
            std::swap(flow.active, rest);
            other.run(flow, memory);
            append(flow.active, rest);
          }};
}

Statement switch_statement(Dice& dice, const Scope& outer) {
  Scope scope = outer;
  const Expression key = random_value(dice, scope, 2);
  scope.is_uniform = scope.may_break = false;
  const std::array cases{random_block(dice, scope, 1), random_block(dice, scope, 1),
                         random_block(dice, scope, 1)};
  const bool falls_through = dice.one_in(3);
  return {
      fmt::format("switch ({} % 4u) {{\ncase 0: {}{};\ncase 1: {}break;\ncase 2: {};}}\n", key.text,
                  cases[0].text, falls_through ? "" : "break", cases[1].text, cases[2].text),
      [=](Flow& flow, Memory& memory) {
        std::array<Flow, 4> ways;
        for (Thread* t : std::exchange(flow.active, {})) {
          ways[key.value(*t, memory) % 4].active.push_back(t);
        }
        for (std::size_t i = 0; i < ways.size(); ++i) {
          if (i < cases.size()) cases[i].run(ways[i], memory);
          append(i == 0 && falls_through ? ways[1].active : flow.active, ways[i].active);
        }
      }};
}

constexpr Operator less{"{} < {}", [](Word a, Word b) -> Word { return a < b; }};

// `end` is computed afresh for each turn.
Statement loop(Dice& dice, Word i, const Expression& start, const Expression& end,
               const Expression& step, const Statement& body) {
  const Expression goes_on = combine(less, counter(i), end);
  return {fmt::format("{0}for (uint i{1} = {2}; {3}; i{1} += {4}) {{\n{5}}}\n",
                      dice.one_in(4) ? "_Pragma(\"nounroll\") " : "", i, start.text, goes_on.text,
                      step.text, body.text),
          [=](Flow& outer, Memory& memory) {
            Flow flow{.active = std::exchange(outer.active, {}), .broke = {}, .continued = {}};
            for (Thread* t : flow.active) t->counters[i] = start.value(*t, memory);
            while (!flow.active.empty()) {
              append(flow.broke, keep(flow, memory, goes_on));
              body.run(flow, memory);
              append(flow.active, std::exchange(flow.continued, {}));
              for (Thread* t : flow.active) t->counters[i] += step.value(*t, memory);
            }
            outer.active = flow.broke;
          }};
}

Statement counted_loop(Dice& dice, const Scope& outer) {
  Scope scope = outer;
  const bool uniform = dice.one_in(2);
  const auto operand = [&](Word limit) {
    return remainder(uniform ? random_uniform(dice, scope) : random_value(dice, scope, 1),
                     constant(limit));
  };
  const Word step = dice.pick<Word>({1, 1, 1, 16, 32, 64});
  const Expression start = dice.one_in(2) ? constant(0) : operand(2 * step);
  const Expression end =
      dice.one_in(2) ? operand(7 * step) : opaque(step * (1 + dice.below(5)), *scope.plan);
  const Word i = scope.loops++;
  // A loop may hold barriers only if no thread leaves it early and goes on.
  scope.is_uniform &= uniform && !dice.one_in(3);
  scope.may_break = !scope.is_uniform;
  if (scope.is_uniform) scope.uniform_loops = scope.loops;
  const Statement body = random_block(dice, scope, 1 + dice.below(3));
  return loop(dice, i, start, end, constant(step), body);
}

// Each element of `streamed` is visited by one thread, the same in all of a kernel's loops.
Statement streaming_loop(Dice& dice, const Scope& outer) {
  Scope scope = outer;
  const Plan& plan = *scope.plan;
  const Word i = scope.loops++;
  scope.is_uniform = false;
  scope.may_break = scope.is_streaming = true;
  Statement body = random_block(dice, scope, dice.below(2));
  body = sequence(body, streamed_access(dice, scope, i));
  if (dice.one_in(2)) body = sequence(body, streamed_access(dice, scope, i));

  const Expression size = opaque(plan.stream_size, plan);
  if (plan.streaming == Streaming::grid_stride) {
    return loop(dice, i, thread_id(), size,
                {"threads", [](const Thread&, const Memory& m) { return m.threads; }}, body);
  }
  const bool by_thread = plan.streaming == Streaming::chunk_for_each_thread;
  const Expression owner =
      by_thread ? thread_id() : Expression{"group_number", [](const Thread&, const Memory& m) {
                                             return m.group_number;
                                           }};
  const Expression chunk = plan.chunk_is_constant ? constant(plan.chunk) : opaque(plan.chunk, plan);
  const Expression first = combine({"{} * {}", [](Word a, Word b) { return a * b; }}, owner, chunk);
  constexpr Operator sum{"{} + {}", [](Word a, Word b) { return a + b; }};
  Expression end = combine(sum, first, chunk);
  if (dice.one_in(2)) {
    end = combine({"min({}, {})", [](Word a, Word b) { return std::min(a, b); }}, end, size);
  }
  if (by_thread) return loop(dice, i, first, end, constant(1), body);
  const Expression index{"index", [](const Thread& t, const Memory&) { return t.index; }};
  return loop(dice, i, combine(sum, first, index), end,
              {"group_threads", [](const Thread&, const Memory& m) { return m.group_threads; }},
              body);
}

Statement random_statement(Dice& dice, Scope scope) {
  const Plan& plan = *scope.plan;
  const bool nests = dice.below(max_depth) >= scope.depth && dice.pieces() < plan.pieces;
  const bool may_wait = plan.uses_groups && scope.is_uniform;
  ++scope.depth;
  struct Kind {
    Statement (*make)(Dice&, const Scope&);
    bool is_allowed;
  };
  const auto kinds = std::to_array<Kind>({
      {assignment, true},
      {if_statement, nests},
      {owned_access, true},
      {counted_loop, nests},
      {typed_assignment, true},
      {private_write, true},
      {cursor_move, true},
      {device_atomic, true},
      {warp_statement, plan.uses_warps},
      {warp_statement, plan.uses_warps},
      {exchange, may_wait},
      {group_collective, may_wait},
      {group_atomic, plan.uses_groups},
      {neighbour_read, may_wait && plan.owned[0].missing == 0},
      {switch_statement, nests},
      {streaming_loop, nests && scope.loops < 2 && !scope.is_streaming},
  });
  // The first few kinds are in every kernel.
  constexpr Word common_kinds = 4;
  for (;;) {
    const Word kind = dice.below(kinds.size());
    const Word weight = plan.weights.at(kind) + (kind < common_kinds ? 1 : 0);
    if (kinds[kind].is_allowed && dice.below(4) < weight) return kinds[kind].make(dice, scope);
  }
}

}  // namespace

Statement sequence(const Statement& a, const Statement& b) {
  return {a.text + b.text, [a = a.run, b = b.run](Flow& flow, Memory& memory) {
            a(flow, memory);
            b(flow, memory);
          }};
}

Statement for_each_thread(std::string text, const std::function<void(Thread&, Memory&)>& action) {
  return {std::move(text), [=](Flow& flow, Memory& memory) {
            for (Thread* thread : flow.active) action(*thread, memory);
          }};
}

Threads keep(Flow& flow, const Memory& memory, const Expression& test) {
  Threads rest;
  for (Thread* thread : std::exchange(flow.active, {})) {
    (test.value(*thread, memory) ? flow.active : rest).push_back(thread);
  }
  return rest;
}

Statement random_block(Dice& dice, const Scope& scope, Word statements) {
  Statement block = nothing();
  for (Word i = 0; i < statements && (i == 0 || dice.pieces() < scope.plan->pieces); ++i) {
    const bool is_kept = dice.keeps_next_piece();
    const Statement statement = random_statement(dice, scope);
    if (is_kept) block = sequence(block, statement);
  }
  return block;
}

}  // namespace crosswarp::test
