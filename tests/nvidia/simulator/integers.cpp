// Operands arrive extended by the instruction's type, and the caller cuts the result to its
// register.
#include <algorithm>
#include <bit>

#include "nvidia/simulator/opcode.hpp"

namespace crosswarp::simulator {
namespace {

using Signed = std::int64_t;
__extension__ using Wide = __int128;
using Self = const Instruction&;

constexpr Bits unspecified = 0xbad0'bad0'bad0'bad0;

Wide number(Self self, Bits value) {
  return self.type.is_signed() ? Wide{static_cast<Signed>(value)} : Wide{value};
}

Bits high_product(Self self, Bits a, Bits b) {
  __extension__ using Product = unsigned __int128;
  return static_cast<Product>(number(self, a)) * number(self, b) >> self.type.bits;
}

// The mode has a bit for each of less, equal and greater.
Bits compare(Self self, Bits a, Bits b, Bits, Bits) {
  return self.mode >> (a == b ? 1 : number(self, a) < number(self, b) ? 0 : 2) & 1;
}

Bits shift_right(Self self, Bits a, Bits count, Bits, Bits) {
  return number(self, self.type.extend(a)) >> std::min<Bits>(count & low_bits(32), self.type.bits);
}

Bits funnel(Self self, Bits low, Bits high, Bits count, Bits) {
  count = self.saturates ? std::min<Bits>(count, 32) : count % 32;
  const Bits both = high << 32 | low;
  return self.mode == 0 ? both << count >> 32 : both >> count;
}

Bits permute(Self, Bits a, Bits b, Bits selectors, Bits) {
  Bits result = 0;
  for (int place = 0; place < 4; ++place) {
    const Bits selector = selectors >> 4 * place;
    Bits byte = (b << 32 | a) >> 8 * (selector & 7) & 0xff;
    if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
    result |= byte << 8 * place;
  }
  return result;
}

Bits extract_field(Self self, Bits a, Bits start, Bits length, Bits) {
  start &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  const Type field{self.type.kind, static_cast<std::uint8_t>(std::min<Bits>(length, 64))};
  return field.extend(shift_right(self, a, start, 0, 0));
}

Bits insert_field(Self, Bits field, Bits base, Bits start, Bits length) {
  start &= 0xff;
  if (start >= 64) return base;
  const Bits mask = low_bits(length & 0xff) << start;
  return (base & ~mask) | (field << start & mask);
}

Bits reverse_bits(Self self, Bits a, Bits, Bits, Bits) {
  Bits result = 0;
  for (unsigned bit = 0; bit < self.type.bits; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

Bits extend_field(Self self, Bits a, Bits length, Bits, Bits) {
  return extract_field(self, a, 0,
                       self.saturates ? std::min<Bits>(length & low_bits(32), 32) : length % 32, 0);
}

#define FUNCTION(name, ...)                                                                      \
  NamedFunction {                                                                                \
    name,                                                                                        \
        []([[maybe_unused]] Self self, Bits a, [[maybe_unused]] Bits b, [[maybe_unused]] Bits c, \
           Bits) -> Bits { return __VA_ARGS__; }                                                 \
  }

constexpr std::array plain_functions = {
    FUNCTION("mov", a),
    FUNCTION("selp", c != 0 ? a : b),
    FUNCTION("add", a + b),
    FUNCTION("sub", a - b),
    FUNCTION("neg", -a),
    FUNCTION("abs", number(self, a) < 0 ? -a : a),
    FUNCTION("div", b == 0 ? unspecified : number(self, a) / number(self, b)),
    FUNCTION("rem", b == 0 ? unspecified : number(self, a) % number(self, b)),
    FUNCTION("min", std::min(number(self, a), number(self, b))),
    FUNCTION("max", std::max(number(self, a), number(self, b))),
    FUNCTION("and", a& b),
    FUNCTION("or", a | b),
    FUNCTION("xor", a ^ b),
    FUNCTION("not", ~a),
    FUNCTION("shl", (b & low_bits(32)) >= self.type.bits ? 0 : a << (b & 63)),
    FUNCTION("popc", std::popcount(a)),
    FUNCTION("clz", self.type.bits - std::bit_width(a)),
    NamedFunction{"shr", shift_right},
    NamedFunction{"prmt", permute},
    NamedFunction{"bfe", extract_field},
    NamedFunction{"bfi", insert_field},
    NamedFunction{"brev", reverse_bits},
};

// By .lo, .hi and .wide. The last extends its own factors, since its addend is wider than they are.
constexpr std::array products = {
    FUNCTION("", a* b + c),
    FUNCTION("", high_product(self, a, b) + c),
    FUNCTION("", self.type.extend(a) * self.type.extend(b) + c),
};

#undef FUNCTION

}  // namespace

Function integer_function(Opcode& opcode, Instruction& instruction) {
  if (opcode.name == "mul" || opcode.name == "mad") {
    const auto part = opcode.take_one_of({"lo", "hi", "wide"});
    if (part == 2) instruction.source_type = {};
    return part ? products.at(*part).function : nullptr;
  }
  if (opcode.name == "setp") {
    const auto relation = opcode.take_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
    instruction.mode = relation.value_or(0) + 1;
    return relation ? compare : nullptr;
  }
  if (opcode.name == "shf" || opcode.name == "szext") {
    const auto clamps = opcode.take_one_of({"wrap", "clamp"});
    instruction.saturates = clamps == 1;
    if (!clamps) return nullptr;
    if (opcode.name == "szext") return extend_field;
    const auto direction = opcode.take_one_of({"l", "r"});
    instruction.mode = direction.value_or(0);
    return direction ? funnel : nullptr;
  }
  // A count is 32 bits wide whatever it shifts.
  if (opcode.name == "shl" || opcode.name == "shr") instruction.source_type = {};
  return function_named(plain_functions, opcode.name);
}

}  // namespace crosswarp::simulator
