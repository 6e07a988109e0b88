#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

using Int = std::int32_t;
using Long = std::uint64_t;

struct Operator {
  const char* format;
  Word (*apply)(Word, Word);
};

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
    {"({0} << {1})", [](Word a, Word b) { return a << (b % 32); }},
    {"({0} >> {1})", [](Word a, Word b) { return a >> (b % 32); }},
    {"uint(int({0}) >> {1})", [](Word a, Word b) { return Word(Int(a) >> (b % 32)); }},
    {"({0} / max({1}, 1u))", [](Word a, Word b) { return a / std::max(b, 1U); }},
    {"({0} % max({1}, 1u))", [](Word a, Word b) { return a % std::max(b, 1U); }},
    {"uint(int({0}) / int({1} | 1u))", signed_quotient},
    {"min({0}, {1})", [](Word a, Word b) { return std::min(a, b); }},
    {"uint(max(int({0}), int({1})))",
     [](Word a, Word b) { return Word(std::max(Int(a), Int(b))); }},
    {"uint(ushort({0} + {1}))", [](Word a, Word b) { return (a + b) & 0xffff; }},
    {"uint(int(char({0} - {1})))", [](Word a, Word b) { return (((a - b) & 0xff) ^ 0x80) - 0x80; }},
    {"uint((ulong({0}) + {1}) >> 3)", [](Word a, Word b) { return Word((Long{a} + b) >> 3); }},
    {"uint(ulong({0}) * 5 / (ulong({1}) + 1))",
     [](Word a, Word b) { return Word(Long{a} * 5 / (Long{b} + 1)); }},
    {"uint(float({0} & 1023u) * float({1} & 255u))",
     [](Word a, Word b) { return (a & 1023) * (b & 255); }},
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

Expression combine(const Operator& op, const Expression& a, const Expression& b) {
  return {fmt::format(fmt::runtime(op.format), a.text, b.text),
          [apply = op.apply, a = a.value, b = b.value](const Thread& t, const Memory& m) {
            return apply(a(t, m), b(t, m));
          }};
}

Expression constant(Word value) {
  return {fmt::format("{}u", value), [=](const Thread&, const Memory&) { return value; }};
}

Expression random_constant(Dice& dice) {
  if (dice.one_in(2)) return constant(dice.below(9));
  return constant(dice.pick<Word>({15, 16, 31, 32, 33, 48, 64, 100, 128, 255, 65520, 0x7ffffff0,
                                   0xffffffe0, 0xfffffff8, UINT_MAX}));
}

Expression counter(Word loop) {
  return {fmt::format("i{}", loop),
          [=](const Thread& t, const Memory&) { return t.counters[loop]; }};
}

Expression position(Dice& dice, const Scope& scope) {
  const Word axis = dice.below(3);
  switch (dice.below(scope.uses_warps ? 7 : scope.uses_groups ? 4 : 2)) {
    case 0:
      return {"id", [](const Thread& t, const Memory&) { return t.id; }};
    case 1:
      return {"global.x", [](const Thread& t, const Memory&) { return t.global_x; }};
    case 2:
    case 3:
      return {fmt::format("local[{}]", axis),
              [=](const Thread& t, const Memory&) { return t.local[axis]; }};
    case 4:
      return {"index", [](const Thread& t, const Memory&) { return t.index; }};
    case 5:
      return {"lane", [](const Thread& t, const Memory&) { return t.index % 32; }};
    default:
      return {"warp", [](const Thread& t, const Memory&) { return t.index / 32; }};
  }
}

Expression leaf(Dice& dice, const Scope& scope) {
  const Word kind = dice.below(8);
  if (kind < 3) return position(dice, scope);
  if (kind == 3) return random_uniform(dice, scope);
  if (kind == 4 && scope.loops > 0) return counter(dice.below(scope.loops));
  const Word index = dice.below(variable_count);
  return {fmt::format("v{}", index),
          [=](const Thread& t, const Memory&) { return t.variables[index]; }};
}

// The index may be anything: the condition keeps the lanes that are out of range from reading.
Expression guarded_read(Dice& dice, const Expression& index) {
  if (dice.one_in(4)) {
    return {fmt::format("read_byte(input, {})", index.text),
            [index = index.value](const Thread& t, const Memory& m) {
              const Word at = index(t, m);
              return at / 4 < input_size ? (m.input[at / 4] >> (at % 4 * 8)) & 0xff : 0;
            }};
  }
  const Word count = dice.pick<Word>({1, 1, 1, 2, 3, 4});
  return {fmt::format("read_run<{}>(input, {})", count, index.text),
          [=, index = index.value](const Thread& t, const Memory& m) {
            const Word at = index(t, m);
            Word sum = 0;
            for (Word k = 0; k < count && at < input_size - count; ++k)
              sum = sum * 3 + m.input[at + k];
            return sum;
          }};
}

}  // namespace

Expression random_uniform(Dice& dice, const Scope& scope) {
  const Word kind = dice.below(4);
  if (kind == 0 && scope.uniform_loops > 0) return counter(dice.below(scope.uniform_loops));
  if (kind == 1 && scope.uses_groups) {
    const Word axis = dice.below(2);
    return {fmt::format("group[{}]", axis),
            [=](const Thread& t, const Memory&) { return t.group[axis]; }};
  }
  if (kind == 2) return random_constant(dice);
  return {"parameter", [](const Thread&, const Memory& m) { return m.parameter; }};
}

Expression random_value(Dice& dice, const Scope& scope, Word depth) {
  if (depth == 0 || dice.one_in(5)) return leaf(dice, scope);
  const Expression a = random_value(dice, scope, depth - 1);
  const Word kind = dice.below(14);
  if (kind == 0) return guarded_read(dice, a);
  if (kind == 1) {
    return {fmt::format("input[min({}, {}u)]", a.text, input_size - 1),
            [a = a.value](const Thread& t, const Memory& m) {
              return m.input[std::min(a(t, m), input_size - 1)];
            }};
  }
  if (kind == 2) {
    return {fmt::format("own[{} % {}u]", a.text, private_size),
            [a = a.value](const Thread& t, const Memory& m) {
              return t.array[a(t, m) % private_size];
            }};
  }
  const Expression b =
      dice.one_in(2) ? random_constant(dice) : random_value(dice, scope, depth - 1);
  if (kind == 3) {
    const Expression test = random_condition(dice, scope, depth - 1);
    return {fmt::format("({} ? {} : {})", test.text, a.text, b.text),
            [test = test.value, a = a.value, b = b.value](const Thread& t, const Memory& m) {
              return test(t, m) ? a(t, m) : b(t, m);
            }};
  }
  return combine(operators[dice.below(kind < 7 ? linear_operators : operators.size())], a, b);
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
