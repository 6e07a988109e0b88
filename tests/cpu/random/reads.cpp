// A read is an array, an index, and a way to keep the one inside the other, or not to.
#include <fmt/core.h>

#include <algorithm>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

using Long = std::int64_t;
using Words = std::span<const Word>;

/// How far out of range a read may be, and still be sure to give zero.
enum class Reach : std::uint8_t { none, near, far };

struct Source {
  std::string pointer;  ///< To words.
  std::string words;
  const char* space;
  Reach reach;
  std::function<Words(const Thread&, const Memory&)> contents;
};

Source input_source() {
  return {"input", "input_words", "DEVICE", Reach::far,
          [](const Thread&, const Memory& m) { return Words(m.input); }};
}

Source other_source() {
  return {"other", "other_words", "DEVICE", Reach::far,
          [](const Thread&, const Memory& m) { return Words(m.other); }};
}

Source own_source() {
  return {"own", "OWN_WORDS", "THREAD", Reach::near,
          [](const Thread& t, const Memory&) { return Words(t.own); }};
}

Source spare_source() {
  return {"spare", "SPARE_WORDS", "THREAD", Reach::near,
          [](const Thread& t, const Memory&) { return Words(t.spare); }};
}

Source selected(Dice& dice, const Expression& test, const Source& a, const Source& b) {
  const char* format =
      dice.pick({"({0} ? {1} : {2})", "({0} ? {1} : {2})", "from_table({0}, &{1}[0], &{2}[0])",
                 "from_struct({0}, &{1}[0], &{2}[0])"});
  // One local array may lie beside the other.
  const bool may_stray = a.reach == Reach::far && b.reach == Reach::far;
  return {fmt::format(fmt::runtime(format), test.text, a.pointer, b.pointer),
          fmt::format("({} ? {} : {})", test.text, a.words, b.words), a.space,
          may_stray ? Reach::near : Reach::none,
          [test = test.value, a = a.contents, b = b.contents](const Thread& t, const Memory& m) {
            return test(t, m) ? a(t, m) : b(t, m);
          }};
}

Source moved(Dice& dice, const Scope& scope, const Source& whole) {
  const Expression steps = remainder(random_value(dice, scope, 0), constant(3));
  constexpr Word step = common_bytes / sizeof(Word);
  const char* format = dice.pick({"({0} + {1} * {2})", "moved_as_integer({0}, {1} * {2})"});
  return {fmt::format(fmt::runtime(format), whole.pointer, steps.text, step),
          fmt::format("({} - {} * {})", whole.words, steps.text, step), whole.space, Reach::none,
          [steps = steps.value, whole = whole.contents](const Thread& t, const Memory& m) {
            return whole(t, m).subspan(steps(t, m) * step);
          }};
}

Source random_source(Dice& dice, const Scope& scope) {
  const Word kind = dice.below(16);
  if (kind < 7) return input_source();
  if (kind < 9) return other_source();
  if (kind < 11) return own_source();
  if (kind == 11) return spare_source();
  if (kind == 12) return moved(dice, scope, input_source());
  const Expression test = random_condition(dice, scope, 0);
  if (kind < 15) return selected(dice, test, input_source(), other_source());
  // Only CUDA has pointers that may be in any kind of memory.
  const bool mixes = dice.one_in(2) && scope.plan->is_cuda;
  return selected(dice, test, mixes ? input_source() : own_source(), spare_source());
}

struct IndexType {
  const char* name;
  bool is_signed;
  bool is_wide;
};

constexpr IndexType unsigned_index{"uint", false, false};

struct Index {
  IndexType type;
  Expression number;  ///< Its value is the low half. A wide index is small, whatever its sign.
  bool is_small;

  Long value(const Thread& thread, const Memory& memory) const {
    const Word low = number.value(thread, memory);
    return type.is_signed || type.is_wide ? Long{std::int32_t(low)} : Long{low};
  }
};

Expression small_uniform(Dice& dice, const Scope& scope, Word number) {
  return dice.one_in(4) ? opaque(number, *scope.plan) : constant(number);
}

// position * stride + term - constant, in the index's own type.
Index affine_index(Dice& dice, const Scope& scope) {
  const auto type = dice.pick<IndexType>({unsigned_index,
                                          {"int", true, false},
                                          {"int", true, false},
                                          {"long", true, true},
                                          {"ulong", false, true}});
  const Expression base =
      scope.loops > 0 && dice.one_in(3) ? counter(scope.loops - 1) : random_position(dice, scope);
  const Word step = dice.pick<Word>({1, 1, 1, 1, 2, 2, 3, 4, 5, 8, 16, 33});
  const Expression stride = small_uniform(dice, scope, step);
  Expression term = small_uniform(dice, scope, dice.below(5));
  if (dice.one_in(2)) {
    term = scope.loops > 0 ? counter(dice.below(scope.loops)) : random_position(dice, scope);
  }
  const bool descends = dice.one_in(8);
  const int offset = descends ? 200 : -dice.pick({0, 0, 0, 1, 2, 17});
  return {type,
          {fmt::format("({0}({1}) {2} {0}({3}) * {0}({4}) + {5})", type.name, term.text,
                       descends ? '-' : '+', base.text, stride.text, offset),
           [=](const Thread& t, const Memory& m) {
             const Word product = base.value(t, m) * stride.value(t, m);
             return term.value(t, m) + (descends ? -product : product) + offset;
           }},
          true};
}

constexpr auto tilings = std::to_array<Operator>({
    {"({0} % {1} * 7u + {0} / {1})", [](Word a, Word b) { return a % b * 7 + a / b; }},
    {"({0} / {1} * ({1} + 3u) + {0} % {1})",
     [](Word a, Word b) { return a / b * (b + 3) + a % b; }},
    {"({0} / {1})", [](Word a, Word b) { return a / b; }},
    {"({0} % {1})", [](Word a, Word b) { return a % b; }},
    {"({0} ^ {1})", [](Word a, Word b) { return a ^ b; }},
});

Index random_index(Dice& dice, const Scope& scope, Word depth) {
  const Word kind = dice.below(8);
  if (kind < 4) return affine_index(dice, scope);
  if (kind < 6) {
    const Expression position = random_position(dice, scope);
    const Expression width = small_uniform(dice, scope, dice.pick<Word>({1, 2, 4, 7, 16, 32, 50}));
    return {unsigned_index, combine(tilings[dice.below(tilings.size())], position, width), true};
  }
  return {unsigned_index, random_value(dice, scope, depth), false};
}

/// A function of frame.inc, and the index that it reads, given one and the array's length.
struct Bound {
  const char* name;
  Long (*place)(Long index, Long count, bool is_signed);
};

Long as_given(Long index, Long, bool) { return index; }

Bound random_bound(Dice& dice, const Scope& scope, const Source& source, const Index& index) {
  if (scope.plan->strays && source.reach != Reach::none && !dice.one_in(3)) {
    if (source.reach == Reach::far && index.is_small) {
      return {dice.pick({"read_far", "read_far", "read_far", "read_far_as_integer"}), as_given};
    }
    return {"read_near", [](Long at, Long count, bool) { return Word(at) % (count + 6) - 3; }};
  }
  return dice.pick<Bound>({
      {"read_if_inside", as_given},
      {"read_clamped",
       [](Long at, Long count, bool is_signed) {
         return at < 0 && !is_signed ? count - 1 : std::clamp<Long>(at, 0, count - 1);
       }},
      {"read_wrapped", [](Long at, Long count, bool) { return Word(at) % count; }},
  });
}

// Neighbouring elements, which the compiler may load together.
Expression read_run(Dice& dice, const Scope& scope, Word depth) {
  const Index index = random_index(dice, scope, depth);
  const Word count = dice.pick<Word>({2, 3, 4, 8});
  return {fmt::format("read_run<{}>(input, uint({}), input_words)", count, index.number.text),
          [=, index = index.number.value](const Thread& t, const Memory& m) {
            const Word at = index(t, m);
            Word sum = 0;
            for (Word k = 0; k < count && at < m.input.size() - count; ++k) {
              sum = sum * 3 + m.input[at + k];
            }
            return sum;
          }};
}

}  // namespace

Expression random_read(Dice& dice, const Scope& scope, Word depth) {
  if (dice.one_in(8)) return read_run(dice, scope, depth);
  const Source source = random_source(dice, scope);
  const Element element = *scope.plan->elements[dice.below(2)];
  const Index index = random_index(dice, scope, depth);
  const Bound bound = random_bound(dice, scope, source, index);
  return {
      fmt::format("{}(({} const {}*){}, {}, {} * 4 / {})", bound.name, source.space, element.name,
                  source.pointer, index.number.text, source.words, element.bytes()),
      [=, contents = source.contents](const Thread& t, const Memory& m) {
        const std::span<const std::byte> bytes = std::as_bytes(contents(t, m));
        const auto count = static_cast<Long>(bytes.size() / element.bytes());
        return element.load(bytes, bound.place(index.value(t, m), count, index.type.is_signed));
      }};
}

}  // namespace crosswarp::test
