#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

using Int = std::int32_t;
using Long = std::uint64_t;

Word signed_quotient(Word a, Word b) {
  return static_cast<Word>(std::int64_t{Int(a)} / Int(b | 1));
}

// The first ones keep strides, which is what the compiler reasons about most.
constexpr Word linear_operators = 3;
constexpr auto operators = std::to_array<Operator>({
    {"({0} + {1})", [](Word a, Word b) { return a + b; }},
    {"({0} - {1})", [](Word a, Word b) { return a - b; }},
    {"({0} * {1})", [](Word a, Word b) { return a * b; }},
    {"({0} & {1})", [](Word a, Word b) { return a & b; }},
    {"({0} | {1})", [](Word a, Word b) { return a | b; }},
    {"({0} ^ {1})", [](Word a, Word b) { return a ^ b; }},
    {"({0} << SHIFT({1}))", [](Word a, Word b) { return a << (b % 32); }},
    {"({0} >> SHIFT({1}))", [](Word a, Word b) { return a >> (b % 32); }},
    {"uint(int({0}) >> SHIFT({1}))", [](Word a, Word b) { return Word(Int(a) >> (b % 32)); }},
    {"({0} / max({1}, 1u))", [](Word a, Word b) { return a / std::max(b, 1U); }},
    {"({0} % max({1}, 1u))", [](Word a, Word b) { return a % std::max(b, 1U); }},
    {"uint(int({0}) / int({1} | 1u))", signed_quotient},
    {"min({0}, {1})", [](Word a, Word b) { return std::min(a, b); }},
    {"uint(max(int({0}), int({1})))",
     [](Word a, Word b) { return Word(std::max(Int(a), Int(b))); }},
    {"uint(ushort({0} + {1}))", [](Word a, Word b) { return (a + b) & 0xffff; }},
    {"uint(int(schar({0} - {1})))",
     [](Word a, Word b) { return (((a - b) & 0xff) ^ 0x80) - 0x80; }},
    {"uint((ulong({0}) + {1}) >> 3)", [](Word a, Word b) { return Word((Long{a} + b) >> 3); }},
    {"uint(ulong({0}) * 5 / (ulong({1}) + 1))",
     [](Word a, Word b) { return Word(Long{a} * 5 / (Long{b} + 1)); }},
    {"uint(float({0} & 1023u) * float({1} & 255u))",
     [](Word a, Word b) { return (a & 1023) * (b & 255); }},
    {"uint(float({0} & 0xfffffu) / float(({1} & 255u) + 1))",
     [](Word a, Word b) { return Word(float(a & 0xfffff) / float((b & 255) + 1)); }},
    {"uint(sqrt(float({0} ^ {1})))", [](Word a, Word b) { return Word(std::sqrt(float(a ^ b))); }},
    {"uint((long(int({0})) * int({1})) >> 20)",
     [](Word a, Word b) { return Word((std::int64_t{Int(a)} * Int(b)) >> 20); }},
    {"uint(ushort(ushort({0}) / ushort({1} | 1u)))",
     [](Word a, Word b) { return (a & 0xffff) / ((b | 1) & 0xffff); }},
    {"uint(uchar(uchar({0}) * uchar({1})) >> 1)",
     [](Word a, Word b) { return (a * b & 255) >> 1; }},
    {"uint(short({0}) >> ({1} & 7u))",
     [](Word a, Word b) { return Word(std::int16_t(a) >> (b & 7)); }},
    {"(popcount({0}) + clz({1}))",
     [](Word a, Word b) -> Word { return std::popcount(a) + std::countl_zero(b); }},
    {"mulhi({0}, {1})", [](Word a, Word b) { return Word(Long{a} * b >> 32); }},
});

constexpr auto comparisons = std::to_array<Operator>({
    {"({0} < {1})", [](Word a, Word b) -> Word { return a < b; }},
    {"({0} <= {1})", [](Word a, Word b) -> Word { return a <= b; }},
    {"({0} > {1})", [](Word a, Word b) -> Word { return a > b; }},
    {"({0} == {1})", [](Word a, Word b) -> Word { return a == b; }},
    {"({0} != {1})", [](Word a, Word b) -> Word { return a != b; }},
    {"(int({0}) < int({1}))", [](Word a, Word b) -> Word { return Int(a) < Int(b); }},
    {"(int({0}) >= int({1}))", [](Word a, Word b) -> Word { return Int(a) >= Int(b); }},
    {"((({0} + {1}) & 1u) != 0)", [](Word a, Word b) { return (a + b) & 1; }},
    {"(({0} ^ {1}) % 3u != 0)", [](Word a, Word b) -> Word { return (a ^ b) % 3 != 0; }},
});

// The divisor is not zero, and is mostly the same for all threads.
constexpr auto divisions = std::to_array<Operator>({
    {"({0} / {1})", [](Word a, Word b) { return a / b; }},
    {"({0} % {1})", [](Word a, Word b) { return a % b; }},
    {"uint(int({0}) / int({1}))",
     [](Word a, Word b) { return Word(std::int64_t{Int(a)} / Int(b)); }},
    {"uint(int({0}) % int({1}))",
     [](Word a, Word b) { return Word(std::int64_t{Int(a)} % Int(b)); }},
    {"uint(ulong({0}) * 0x10001 / {1})",
     [](Word a, Word b) { return Word(Long{a} * 0x10001 / b); }},
    {"uint(long(int({0})) % long({1}))",
     [](Word a, Word b) { return Word(Int(a) % std::int64_t{b}); }},
});

constexpr Operator maximum{"max({0}, {1})", [](Word a, Word b) { return std::max(a, b); }};

Expression random_constant(Dice& dice) {
  if (dice.one_in(2)) return constant(dice.below(9));
  return constant(dice.pick<Word>({15, 16, 31, 32, 33, 48, 64, 100, 128, 255, 65520, 0x7ffffff0,
                                   0xffffffe0, 0xfffffff8, UINT_MAX}));
}

Expression typed_variable(Dice& dice) {
  const Word part = dice.below(4);
  switch (dice.below(5)) {
    case 0:
      return {fmt::format("uint(wide >> {})", part * 9),
              [=](const Thread& t, const Memory&) { return Word(t.wide >> part * 9); }};
    case 1:
      return {"uint(narrow)", [](const Thread& t, const Memory&) { return t.narrow; }};
    case 2:
      return {"uint(real)", [](const Thread& t, const Memory&) { return Word(t.real); }};
    case 3:
      return {"(*cursor)", [](const Thread& t, const Memory&) { return t.cursor[0]; }};
    default:
      return {fmt::format("quad.{}", "xyzw"[part]),
              [=](const Thread& t, const Memory&) { return t.quad[part]; }};
  }
}

Expression leaf(Dice& dice, const Scope& scope) {
  const Word kind = dice.below(10);
  if (kind < 3) return random_position(dice, scope);
  if (kind == 3) return random_uniform(dice, scope);
  if (kind == 4 && scope.loops > 0) return counter(dice.below(scope.loops));
  if (kind == 5) return typed_variable(dice);
  const Word index = dice.below(variable_count);
  return {fmt::format("v{}", index),
          [=](const Thread& t, const Memory&) { return t.variables[index]; }};
}

Expression operation_on(const Expression& a, Dice& dice, const Scope& scope, Word depth) {
  const Word kind = dice.below(12);
  if (kind == 0) {
    const Expression divisor = combine(maximum, random_uniform(dice, scope), constant(1));
    return combine(divisions[dice.below(divisions.size())], a, divisor);
  }
  const Expression b = dice.one_in(2) ? random_constant(dice) : random_value(dice, scope, depth);
  if (kind == 1) {
    const Expression test = random_condition(dice, scope, depth);
    return {fmt::format("({} ? {} : {})", test.text, a.text, b.text),
            [test = test.value, a = a.value, b = b.value](const Thread& t, const Memory& m) {
              return test(t, m) ? a(t, m) : b(t, m);
            }};
  }
  return combine(operators[dice.below(kind < 6 ? linear_operators : operators.size())], a, b);
}

}  // namespace

Expression combine(const Operator& op, const Expression& a, const Expression& b) {
  return {fmt::format(fmt::runtime(op.format), a.text, b.text),
          [apply = op.apply, a = a.value, b = b.value](const Thread& t, const Memory& m) {
            return apply(a(t, m), b(t, m));
          }};
}

Expression constant(Word value) {
  return {fmt::format("{}u", value), [=](const Thread&, const Memory&) { return value; }};
}

Expression counter(Word loop) {
  return {fmt::format("i{}", loop),
          [=](const Thread& t, const Memory&) { return t.counters[loop]; }};
}

Expression thread_id() {
  return {"id", [](const Thread& t, const Memory&) { return t.id; }};
}

Expression opaque(Word value, const Plan& plan) {
  return {fmt::format("(parameter + {}u)", value - plan.parameter), constant(value).value};
}

Expression remainder(const Expression& a, const Expression& b) {
  return combine(divisions[1], a, b);
}

Expression random_position(Dice& dice, const Scope& scope) {
  const Word axis = dice.one_in(2) ? 0 : dice.below(3);
  switch (dice.below(scope.plan->uses_warps ? 7 : scope.plan->uses_groups ? 4 : 2)) {
    case 0:
      return thread_id();
    case 1:
      return {fmt::format("global.{}", "xyz"[axis]),
              [=](const Thread& t, const Memory&) { return t.global[axis]; }};
    case 2:
    case 3:
      return {fmt::format("local.{}", "xyz"[axis]),
              [=](const Thread& t, const Memory&) { return t.local[axis]; }};
    case 4:
      return {"index", [](const Thread& t, const Memory&) { return t.index; }};
    case 5:
      return {"lane", [](const Thread& t, const Memory&) { return t.index % 32; }};
    default:
      return {"warp", [](const Thread& t, const Memory&) { return t.index / 32; }};
  }
}

Expression random_uniform(Dice& dice, const Scope& scope) {
  const Word kind = dice.below(4);
  if (kind == 0 && scope.uniform_loops > 0) return counter(dice.below(scope.uniform_loops));
  if (kind == 1 && scope.plan->uses_groups) {
    const Word axis = dice.below(2);
    return {fmt::format("group.{}", "xy"[axis]),
            [=](const Thread& t, const Memory&) { return t.group[axis]; }};
  }
  if (kind == 2) return random_constant(dice);
  return {"parameter", [](const Thread&, const Memory& m) { return m.parameter; }};
}

Expression random_value(Dice& dice, const Scope& scope, Word depth) {
  const bool is_kept = dice.keeps_next_piece();
  Expression value;
  if (depth == 0 || dice.one_in(4) || dice.pieces() > scope.plan->pieces + 4) {
    value = leaf(dice, scope);
  } else if (dice.one_in(3)) {
    value = random_read(dice, scope, depth - 1);
  } else {
    const bool keeps_operation = dice.keeps_next_piece();
    const Expression operand = random_value(dice, scope, depth - 1);
    const Expression result = operation_on(operand, dice, scope, depth - 1);
    value = keeps_operation ? result : operand;
  }
  return is_kept ? value : constant(1);
}

Expression random_condition(Dice& dice, const Scope& scope, Word depth) {
  if (depth > 0 && dice.one_in(5)) {
    const Expression a = random_condition(dice, scope, depth - 1);
    const Expression b = random_condition(dice, scope, depth - 1);
    return combine(dice.one_in(2) ? Operator{"({} && {})", [](Word x, Word y) { return x & y; }}
                                  : Operator{"({} || {})", [](Word x, Word y) { return x | y; }},
                   a, b);
  }
  const Expression a =
      dice.one_in(5) ? random_uniform(dice, scope) : random_value(dice, scope, depth);
  const Expression b = dice.one_in(3) ? random_value(dice, scope, 1) : random_uniform(dice, scope);
  return combine(comparisons[dice.below(comparisons.size())], a, b);
}

}  // namespace crosswarp::test
