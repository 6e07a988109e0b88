// Statements that change a thread's variables, its own part of memory, or atomics.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cpu/random/model.hpp"

namespace crosswarp::test {
namespace {

constexpr Operator sum{"({} + {})", [](Word a, Word b) { return a + b; }};
constexpr Operator product{"({} * {})", [](Word a, Word b) { return a * b; }};

// The element that is the slot `slot` of the thread `id`.
Expression place_of(const Ownership& owned, const Expression& id, const Expression& slot,
                    const Plan& plan) {
  const Expression threads{"threads", [](const Thread&, const Memory& m) { return m.threads; }};
  const Expression slots =
      owned.slots_are_constant ? constant(owned.slots) : opaque(owned.slots, plan);
  constexpr Operator mirrored{"({1} - 1u - {0})", [](Word a, Word n) { return n - 1 - a; }};
  constexpr Operator swapped{"min({0} ^ 1u, {1} - 1u)",
                             [](Word a, Word n) { return std::min(a ^ 1, n - 1); }};
  switch (owned.order) {
    case Ownership::Order::rows:
      return combine(sum, combine(product, slot, threads), id);
    case Ownership::Order::chunks:
      return combine(sum, combine(product, id, slots), slot);
    case Ownership::Order::reversed:
      return combine(sum, combine(product, combine(mirrored, id, threads), slots), slot);
    default:
      return combine(sum, combine(product, slot, threads), combine(swapped, id, threads));
  }
}

Expression random_slot(Dice& dice, const Scope& scope, const Ownership& owned) {
  if (dice.one_in(2)) return constant(dice.below(owned.slots));
  const bool counts = scope.loops > 0 && !dice.one_in(4);
  return remainder(counts ? counter(scope.loops - 1) : random_value(dice, scope, 1),
                   constant(owned.slots));
}

using Buffer = std::function<Bytes&(Memory&)>;

// Reads, writes or updates an element that no other thread touches.
Statement access(Dice& dice, const Scope& scope, const std::string& name, const Buffer& buffer,
                 const Element& element, const Expression& place) {
  const Expression value = random_value(dice, scope, 2);
  const Word v = dice.below(variable_count);
  const Word kind = dice.below(5);
  const std::string target = fmt::format("{}[{}]", name, place.text);
  if (kind == 0) {
    return for_each_thread(fmt::format("v{} += to_word({});\n", v, target),
                           [=](Thread& t, Memory& m) {
                             t.variables[v] += element.load(buffer(m), place.value(t, m));
                           });
  }
  return for_each_thread(
      fmt::format("{}(&{}, {});\n", kind == 1 ? "add_to" : "put", target, value.text),
      [=](Thread& t, Memory& m) {
        const Word at = place.value(t, m);
        element.store(buffer(m), at,
                      value.value(t, m) + (kind == 1 ? element.load(buffer(m), at) : 0));
      });
}

Word accumulate(Accumulation accumulation, Word bin, Word value) {
  switch (accumulation) {
    case Accumulation::add:
      return bin + value;
    case Accumulation::min:
      return std::min(bin, value);
    case Accumulation::signed_max:
      return std::max<std::int32_t>(std::int32_t(bin), std::int32_t(value));
    case Accumulation::bit_or:
      return bin | 1U << value % 32;
    case Accumulation::real_add:
      return std::bit_cast<Word>(std::bit_cast<float>(bin) + static_cast<float>(value & 3));
    default:
      return bin ^ value;
  }
}

}  // namespace

Statement assignment(Dice& dice, const Scope& scope) {
  const Word v = dice.below(variable_count);
  const bool adds = dice.one_in(2);
  const Expression value =
      dice.one_in(2) ? random_read(dice, scope, 1) : random_value(dice, scope, adds ? 2 : 3);
  return for_each_thread(fmt::format("v{} {}= {};\n", v, adds ? "+" : "", value.text),
                         [=](Thread& t, Memory& m) {
                           t.variables[v] = value.value(t, m) + (adds ? t.variables[v] : 0);
                         });
}

Statement typed_assignment(Dice& dice, const Scope& scope) {
  struct Update {
    const char* format;
    void (*apply)(Thread&, Word);
  };
  const auto update = dice.pick<Update>({
      {"wide = wide * 0x100000003 + {};\n",
       [](Thread& t, Word a) { t.wide = t.wide * 0x1'0000'0003 + a; }},
      {"wide += long(int({}));\n", [](Thread& t, Word a) { t.wide += std::int32_t(a); }},
      {"narrow += ushort({});\n", [](Thread& t, Word a) { t.narrow += a; }},
      {"real = real * 0.5f + float({} & 255u);\n",
       [](Thread& t, Word a) { t.real = t.real * 0.5F + static_cast<float>(a & 255); }},
      {"quad = stir(quad, {});\n",
       [](Thread& t, Word a) {
         const auto [x, y, z, w] = t.quad;
         t.quad = {x + w, y + a, z + x, w + y};
       }},
  });
  const Expression value = random_value(dice, scope, 2);
  return for_each_thread(fmt::format(fmt::runtime(update.format), value.text),
                         [=](Thread& t, Memory& m) { update.apply(t, value.value(t, m)); });
}

Statement private_write(Dice& dice, const Scope& scope) {
  const Element element = dice.one_in(4) ? *scope.plan->elements[0] : word_element();
  const Expression value = random_value(dice, scope, 2);
  const Expression index = random_value(dice, scope, 1);
  const Expression is_own =
      dice.one_in(5) ? random_condition(dice, scope, 0) : constant(dice.below(2));
  const Word count = spare_words * sizeof(Word) / element.bytes();
  return for_each_thread(
      fmt::format("put((THREAD {}*)({} ? &own[0] : &spare[0]) + {} % {}u, {});\n", element.name,
                  is_own.text, index.text, count, value.text),
      [=](Thread& t, Memory& m) {
        const auto words = is_own.value(t, m) ? std::span<Word>(t.own) : t.spare;
        element.store(std::as_writable_bytes(words), index.value(t, m) % count, value.value(t, m));
      });
}

Statement cursor_move(Dice& dice, const Scope& scope) {
  const Expression step = dice.one_in(2) ? constant(dice.pick<Word>({1, 4, 32}))
                                         : remainder(random_value(dice, scope, 1), constant(36));
  if (dice.one_in(3)) {
    const bool is_input = dice.one_in(2);
    return for_each_thread(fmt::format("cursor = {0} + {1}, cursor_end = {0} + {0}_words;\n",
                                       is_input ? "input" : "other", step.text),
                           [=](Thread& t, Memory& m) {
                             t.cursor =
                                 std::span(is_input ? m.input : m.other).subspan(step.value(t, m));
                           });
  }
  const Word v = dice.below(variable_count);
  return for_each_thread(
      fmt::format("advance(cursor, cursor_end, {}); v{} += *cursor;\n", step.text, v),
      [=](Thread& t, Memory& m) {
        const Word count = step.value(t, m);
        if (count < t.cursor.size()) t.cursor = t.cursor.subspan(count);
        t.variables[v] += t.cursor[0];
      });
}

Statement owned_access(Dice& dice, const Scope& scope) {
  const Word which = dice.below(2);
  const Ownership& owned = scope.plan->owned[which];
  const auto one_slot = [&](const Expression& slot) {
    const Expression place = place_of(owned, thread_id(), slot, *scope.plan);
    if (owned.missing == 0) {
      return access(
          dice, scope, fmt::format("owned{}", which),
          [=](Memory& m) -> Bytes& { return m.owned[which]; }, *owned.element, place);
    }
    const Expression value = random_value(dice, scope, 2);
    return for_each_thread(fmt::format("put_near(owned{}, {}, {}u * threads - {}u, {});\n", which,
                                       place.text, owned.slots, owned.missing, value.text),
                           [=, element = *owned.element](Thread& t, Memory& m) {
                             m.wrote_out_of_range |= !element.store(
                                 m.owned[which], place.value(t, m), value.value(t, m));
                           });
  };
  if (owned.slots > 4 || !dice.one_in(3)) return one_slot(random_slot(dice, scope, owned));
  Statement record = one_slot(constant(0));
  for (Word k = 1; k < owned.slots; ++k) record = sequence(record, one_slot(constant(k)));
  return record;
}

Statement streamed_access(Dice& dice, const Scope& scope, Word loop) {
  return access(
      dice, scope, "streamed", [](Memory& m) -> Bytes& { return m.streamed; },
      *scope.plan->streamed, counter(loop));
}

Statement neighbour_read(Dice& dice, const Scope& scope) {
  const Ownership& owned = scope.plan->owned[0];
  const Expression column = random_value(dice, scope, 1);
  const Expression neighbour{fmt::format("(id - local.x + {} % size.x)", column.text),
                             [column = column.value](const Thread& t, const Memory& m) {
                               return t.id - t.local[0] + column(t, m) % t.size[0];
                             }};
  const Expression place = place_of(owned, neighbour, random_slot(dice, scope, owned), *scope.plan);
  const Word v = dice.below(variable_count);
  return for_each_thread(
      fmt::format("BARRIER; v{} += to_word(owned0[{}]); BARRIER;\n", v, place.text),
      [=, element = *owned.element](Thread& t, Memory& m) {
        t.variables[v] += element.load(m.owned[0], place.value(t, m));
      });
}

Statement device_atomic(Dice& dice, const Scope& scope) {
  const Expression key = random_value(dice, scope, 1);
  if (dice.one_in(6)) {
    // Whoever gets which ticket, the sum of their squares is the same.
    return for_each_thread(fmt::format("take_ticket(tickets, {} % TICKETS);\n", key.text),
                           [=](Thread& t, Memory& m) {
                             const Word counter = key.value(t, m) % ticket_count;
                             const Word ticket = m.tickets[counter]++;
                             m.tickets[ticket_count + counter] += ticket * ticket;
                           });
  }
  const Expression value = random_value(dice, scope, 2);
  const Accumulation accumulation = scope.plan->accumulation;
  const bool strays = dice.one_in(4) && scope.plan->strays && accumulation != Accumulation::swap;
  const Word count = bin_count + (strays ? 2 : 0);
  return for_each_thread(
      fmt::format("accumulate(bins, {} % {}u, {});\n", key.text, count, value.text),
      [=](Thread& t, Memory& m) {
        const Word bin = key.value(t, m) % count;
        m.wrote_out_of_range |= bin >= bin_count;
        if (bin < bin_count) m.bins[bin] = accumulate(accumulation, m.bins[bin], value.value(t, m));
      });
}

}  // namespace crosswarp::test
