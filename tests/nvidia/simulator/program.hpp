// A module, decoded once so that running it looks nothing up.
#pragma once

#include <vector>

#include "nvidia/simulator/simulator.hpp"

namespace crosswarp::simulator {

using Bits = std::uint64_t;

constexpr Bits low_bits(unsigned count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

struct Type {
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, ieee, brain };

  bool is_float() const { return kind >= Kind::ieee; }
  bool is_signed() const { return kind == Kind::signed_integer; }

  /// The value's low bits, extended as this type is.
  Bits extend(Bits value) const {
    const unsigned spare = 64 - bits;
    return is_signed() ? static_cast<std::int64_t>(value << spare) >> spare
                       : value << spare >> spare;
  }

  Kind kind = Kind::bits;
  std::uint8_t bits = 64;
  bool is_pair = false;  ///< Two such values in one register.
};

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };
enum class Rounding : std::uint8_t { nearest, zero, down, up };

/// Special registers and literals have places in each thread's register file, like the others.
enum Register : std::uint8_t {
  tid,
  ntid = 3,
  ctaid = 6,
  nctaid = 9,
  laneid = 12,
  always,
  zero,
  first_declared,
};

enum class Action : std::uint8_t {
  compute,
  compute_pair,
  pack,
  unpack,
  load,
  store,
  atomic,
  branch,
  nothing,
  exit,
  trap,
  barrier,
  warp,
};

enum class WarpAction : std::uint8_t {
  sync,
  ballot,
  all,
  any,
  up,
  down,
  butterfly,
  index,
  match,
  reduce
};

struct Instruction;
using Function = Bits (*)(const Instruction&, Bits a, Bits b, Bits c, Bits d);

struct Instruction {
  Action action = Action::compute;
  WarpAction warp_action = WarpAction::sync;
  Function function = nullptr;
  Type type{};
  Type source_type{};
  Space space = Space::generic;
  Rounding rounding = Rounding::nearest;
  std::uint8_t mode = 0;  ///< For `function` to interpret.
  bool flushes = false;
  bool saturates = false;
  bool is_aligned = false;
  bool guard_value = true;
  std::uint32_t guard = always;
  std::uint32_t count = 1;  ///< Of a vector's elements.
  std::array<std::uint32_t, 4> out{};
  /// An address comes first, and a member mask at the very end too.
  std::array<std::uint32_t, 5> in{zero, zero, zero, zero, zero};
  Bits out_mask = ~Bits{0};
  std::int64_t offset = 0;
  std::vector<std::uint32_t> targets{};
  std::string opcode{};
  std::uint32_t line = 0;
};

/// Variables lie far apart, each no better aligned than it asks, so that a stray access is seen.
struct Variable {
  static constexpr unsigned spacing_bits = 28;

  Space space = Space::global;
  Bits address = 0;  ///< In its own space.
  Bits bytes = 0;
  Bits storage_offset = 0;
  bool is_dynamic = false;
};

/// Where a space's variables are among generic addresses. Those of device memory need no window.
constexpr Bits window_of(Space space) { return static_cast<Bits>(space) << 56; }

struct Program {
  Attributes attributes;
  std::vector<Instruction> code;
  std::vector<Bits> registers;  ///< What each thread starts with.
  std::vector<Variable> variables;
  std::vector<std::byte> constants;
};

Program parse(std::string_view ptx);

}  // namespace crosswarp::simulator
