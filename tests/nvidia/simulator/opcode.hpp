#pragma once

#include <initializer_list>
#include <optional>

#include "nvidia/simulator/program.hpp"

namespace crosswarp::simulator {

std::optional<Type> type_named(std::string_view name);

/// An opcode such as "mul.wide.s32", taken apart. A decoder takes the modifiers that it knows, and
/// any that remain make the instruction unknown.
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  bool take(std::string_view modifier);

  /// The place among `choices` of the modifier that was there.
  std::optional<std::uint8_t> take_one_of(std::initializer_list<std::string_view> choices);

  bool is_used_up() const { return modifiers_.empty(); }

  std::string_view name;
  std::vector<Type> types;

 private:
  std::vector<std::string_view> modifiers_;
};

struct NamedFunction {
  std::string_view name;
  Function function;
};

/// Null if there is none of that name.
Function function_named(std::span<const NamedFunction> functions, std::string_view name);

/// Sets all of the instruction but its operands. False if it is unknown.
bool decode(std::string_view text, Instruction& instruction);

/// Each of these is null for an opcode that it does not know.
Function integer_function(Opcode& opcode, Instruction& instruction);
Function float_function(Opcode& opcode, Instruction& instruction);
Function conversion(Opcode& opcode, Instruction& instruction);

}  // namespace crosswarp::simulator
