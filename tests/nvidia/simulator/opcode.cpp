#include "nvidia/simulator/opcode.hpp"

#include <algorithm>

namespace crosswarp::simulator {
namespace {

Space take_space(Opcode& opcode) {
  const auto space = opcode.take_one_of({"global", "const", "shared", "local", "param"});
  return static_cast<Space>(space ? *space + 1 : 0);
}

// Every access takes effect at once, which is one of the orders that each of these allows.
void take_ordering(Opcode& opcode) {
  opcode.take_one_of({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  opcode.take_one_of({"cta", "gpu", "gl", "sys"});
}

// The first operand is the value in memory.
Function update_function(Opcode& opcode, Instruction& instruction) {
  static constexpr std::array<NamedFunction, 4> own{{
      {"exch", [](auto&, Bits, Bits b, Bits, Bits) { return b; }},
      {"cas", [](auto&, Bits old, Bits b, Bits c, Bits) { return old == b ? c : old; }},
      {"inc", [](auto&, Bits old, Bits b, Bits, Bits) { return old >= b ? 0 : old + 1; }},
      {"dec",
       [](auto&, Bits old, Bits b, Bits, Bits) { return old == 0 || old > b ? b : old - 1; }},
  }};
  for (const NamedFunction& each : own) {
    if (opcode.take(each.name)) return each.function;
  }
  for (const char* name : {"add", "min", "max", "and", "or", "xor"}) {
    if (!opcode.take(name)) continue;
    opcode.name = name;
    if (!instruction.type.is_float()) return integer_function(opcode, instruction);
    opcode.take("noftz");
    const Function function = float_function(opcode, instruction);
    instruction.flushes = instruction.type.bits == 32 && instruction.space != Space::shared;
    return function;
  }
  return nullptr;
}

bool decode_access(Opcode& opcode, Instruction& instruction) {
  instruction.space = take_space(opcode);
  take_ordering(opcode);
  if (opcode.name == "atom" || opcode.name == "red") {
    instruction.action = Action::atomic;
    instruction.function = update_function(opcode, instruction);
    return instruction.function != nullptr && !instruction.type.is_pair;
  }
  instruction.action = opcode.name == "ld" ? Action::load : Action::store;
  if (instruction.action == Action::load && instruction.space == Space::global) opcode.take("nc");
  if (const auto width = opcode.take_one_of({"v2", "v4"})) instruction.count = 2U << *width;
  return instruction.count * instruction.type.bits <= 128;
}

bool decode_warp_action(Opcode& opcode, Instruction& instruction) {
  instruction.action = Action::warp;
  const auto choose = [&](WarpAction first, std::initializer_list<std::string_view> choices) {
    const auto choice = opcode.take_one_of(choices);
    instruction.warp_action = static_cast<WarpAction>(static_cast<int>(first) + choice.value_or(0));
    return choice.has_value();
  };
  if (!opcode.take("sync")) return false;
  if (opcode.name == "vote") return choose(WarpAction::ballot, {"ballot", "all", "any"});
  if (opcode.name == "shfl") return choose(WarpAction::up, {"up", "down", "bfly", "idx"});
  if (opcode.name == "match") return choose(WarpAction::match, {"any"});
  if (opcode.name == "bar") return true;
  instruction.warp_action = WarpAction::reduce;
  instruction.function = update_function(opcode, instruction);
  return instruction.function != nullptr;
}

bool decode_action(Opcode& opcode, Instruction& instruction) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, opcode.name) != names.end();
  };
  if (is({"ld", "st", "atom", "red"})) return decode_access(opcode, instruction);
  if (is({"vote", "shfl", "match", "redux"}) || (is({"bar"}) && opcode.take("warp"))) {
    return decode_warp_action(opcode, instruction);
  }
  if (is({"bar", "barrier"})) {
    instruction.action = Action::barrier;
    instruction.is_aligned = is({"bar"}) || opcode.take("aligned");
    return opcode.take("sync");
  }
  if (is({"fence", "membar"})) {
    instruction.action = Action::nothing;
    take_ordering(opcode);
    return true;
  }
  if (is({"bra", "brx", "ret", "exit", "trap"})) {
    instruction.action = is({"trap"})          ? Action::trap
                         : is({"ret", "exit"}) ? Action::exit
                                               : Action::branch;
    opcode.take("uni");
    return !is({"brx"}) || opcode.take("idx");
  }
  if (is({"cvta"})) {
    const bool to_space = opcode.take("to");
    const Space space = take_space(opcode);
    const Bits window = space == Space::global ? 0 : window_of(space);
    instruction.offset = static_cast<std::int64_t>(to_space ? -window : window);
    instruction.function = [](auto& self, Bits a, Bits, Bits, Bits) { return a + self.offset; };
    return space != Space::generic;
  }
  if (instruction.type.is_pair) instruction.action = Action::compute_pair;
  const bool has_floats = instruction.type.is_float() && !is({"mov", "selp"});
  instruction.function = is({"cvt"})  ? conversion(opcode, instruction)
                         : has_floats ? float_function(opcode, instruction)
                                      : integer_function(opcode, instruction);
  return instruction.function != nullptr;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return Type{.bits = 1};
  const bool is_pair = name.ends_with("16x2");
  if (is_pair) name.remove_suffix(2);
  if (name == "bf16") return Type{Type::Kind::brain, 16, is_pair};
  const std::size_t kind = name.empty() ? name.npos : std::string_view("busf").find(name.front());
  for (const std::uint8_t bits : {8, 16, 32, 64}) {
    if (kind != name.npos && name.substr(1) == std::to_string(bits)) {
      return Type{static_cast<Type::Kind>(kind), bits, is_pair};
    }
  }
  return std::nullopt;
}

Opcode::Opcode(std::string_view text) : name(text.substr(0, text.find('.'))) {
  for (text.remove_prefix(name.size()); !text.empty();) {
    const std::string_view part = text.substr(1, text.find('.', 1) - 1);
    text.remove_prefix(part.size() + 1);
    if (const auto type = type_named(part)) {
      types.push_back(*type);
    } else {
      modifiers_.push_back(part);
    }
  }
}

bool Opcode::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::optional<std::uint8_t> Opcode::take_one_of(std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find_if(choices, [&](auto choice) { return take(choice); });
  if (found == choices.end()) return std::nullopt;
  return found - choices.begin();
}

Function function_named(std::span<const NamedFunction> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &NamedFunction::name);
  return found == functions.end() ? nullptr : found->function;
}

bool decode(std::string_view text, Instruction& instruction) {
  Opcode opcode(text);
  instruction.opcode = text;
  if (!opcode.types.empty()) {
    instruction.type = opcode.types.front();
    instruction.source_type = opcode.types.back();
  }
  return decode_action(opcode, instruction) && opcode.is_used_up();
}

}  // namespace crosswarp::simulator
