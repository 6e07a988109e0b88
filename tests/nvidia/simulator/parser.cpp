#include <charconv>
#include <cstring>
#include <map>
#include <unordered_map>

#include "nvidia/simulator/opcode.hpp"
#include "nvidia/simulator/tokens.hpp"

namespace crosswarp::simulator {
namespace {

constexpr Bits never_written = 0xdead'beef'dead'beef;

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text) {
    program_.registers.resize(first_declared);
    program_.registers[always] = 1;
    masks_.resize(first_declared, ~Bits{0});
    std::uint32_t index = 0;
    for (const std::string name : {"%tid.", "%ntid.", "%ctaid.", "%nctaid."}) {
      for (const char axis : {'x', 'y', 'z'}) names_[name + axis] = index++;
    }
    names_["%laneid"] = laneid;
  }

  Program parse_module() {
    Attributes& attributes = program_.attributes;
    tokens_.expect(".version");
    std::string version(tokens_.take());
    std::erase(version, '.');
    attributes.version = digits(version, 10);
    tokens_.expect(".target");
    const std::string_view target = tokens_.take();
    attributes.architecture = digits(target.substr(target.find('_') + 1), 10);
    tokens_.expect(".address_size");
    tokens_.expect("64");
    while (!tokens_.peek().empty()) {
      tokens_.accept(".visible");
      if (tokens_.accept(".entry")) {
        parse_entry();
      } else {
        parse_variable();
        tokens_.expect(";");
      }
    }
    if (attributes.entry.empty()) tokens_.fail("there is no entry");
    return std::move(program_);
  }

 private:
  using Operand = std::vector<std::uint32_t>;

  Bits digits(std::string_view text, int base) const {
    Bits value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc() || end != text.end())
      tokens_.fail("'" + std::string(text) + "' is unknown");
    return value;
  }

  Bits number() {
    if (tokens_.accept("-")) return -number();
    std::string_view text = tokens_.take();
    if (text.ends_with('U')) text.remove_suffix(1);
    const bool is_hex = text.starts_with("0x") || text.starts_with("0f") || text.starts_with("0d");
    return is_hex ? digits(text.substr(2), 16) : digits(text, 10);
  }

  Type type() {
    const auto named = type_named(tokens_.take_any().substr(1));
    if (!named) tokens_.fail("a type is unknown");
    return *named;
  }

  std::uint32_t new_register(Bits value, Bits mask = ~Bits{0}) {
    program_.registers.push_back(value & mask);
    masks_.push_back(mask);
    return masks_.size() - 1;
  }

  std::uint32_t value() {
    if (const auto known = names_.find(std::string(tokens_.peek())); known != names_.end()) {
      tokens_.take();
      return known->second;
    }
    const auto [literal, is_new] = literals_.try_emplace(number());
    if (is_new) literal->second = new_register(literal->first);
    return literal->second;
  }

  Bits initial_value() {
    const bool is_generic = tokens_.accept("generic") && tokens_.accept("(");
    Bits initial = program_.registers[value()];
    if (is_generic) tokens_.expect(")");
    if (tokens_.accept("+")) initial += number();
    return initial;
  }

  void parse_variable() {
    const std::map<std::string_view, Space> spaces = {{".global", Space::global},
                                                      {".const", Space::constant},
                                                      {".shared", Space::shared},
                                                      {".local", Space::local},
                                                      {".param", Space::parameter}};
    Variable variable{.is_dynamic = tokens_.accept(".extern")};
    const auto space = spaces.find(tokens_.peek());
    if (space == spaces.end()) tokens_.fail("'" + std::string(tokens_.peek()) + "' is unknown");
    tokens_.take();
    variable.space = space->second;
    const Bits alignment = tokens_.accept(".align") ? number() : 8;
    const Bits element_bytes = type().bits / 8;
    const std::string name(tokens_.take());
    variable.bytes = element_bytes;
    if (tokens_.accept("[")) {
      variable.bytes *= tokens_.peek() == "]" ? 0 : number();
      tokens_.expect("]");
    }
    variable.address = (program_.variables.size() << Variable::spacing_bits) + alignment;
    if (variable.space == Space::global) variable.address += window_of(Space::global);
    reserve_storage(variable);
    program_.variables.push_back(variable);
    names_[name] = new_register(variable.address);
    if (!tokens_.accept("=")) return;
    const bool is_list = tokens_.accept("{");
    Bits offset = 0;
    do {
      const Bits element = initial_value();
      if (offset >= variable.bytes) tokens_.fail("there are too many initial values");
      std::memcpy(&program_.constants.at(variable.storage_offset + offset), &element,
                  element_bytes);
      offset += element_bytes;
    } while (is_list && tokens_.accept(","));
    if (is_list) tokens_.expect("}");
  }

  void reserve_storage(Variable& variable) {
    Attributes& attributes = program_.attributes;
    if (variable.space == Space::global || variable.space == Space::constant) {
      variable.storage_offset = program_.constants.size();
      program_.constants.resize(variable.storage_offset + variable.bytes);
      return;
    }
    // Memory comes in words, which is what an atomic on a byte updates.
    variable.bytes = (variable.bytes + 3) / 4 * 4;
    std::uint32_t& total = variable.space == Space::shared  ? attributes.static_shared_bytes
                           : variable.space == Space::local ? attributes.local_bytes
                                                            : attributes.parameter_bytes;
    variable.storage_offset = total;
    total += variable.bytes;
    if (attributes.static_shared_bytes > 48 << 10) tokens_.fail("too much static shared memory");
    if (attributes.parameter_bytes > 4096) tokens_.fail("the parameters are too large");
  }

  void parse_registers() {
    const Type held = type();
    const Bits mask = low_bits(held.bits << held.is_pair);
    do {
      const std::string name(tokens_.take());
      if (!tokens_.accept("<")) {
        names_[name] = new_register(never_written, mask);
        continue;
      }
      for (Bits count = number(), index = 0; index < count; ++index) {
        names_[name + std::to_string(index)] = new_register(never_written, mask);
      }
      tokens_.expect(">");
    } while (tokens_.accept(","));
  }

  void parse_entry() {
    Attributes& attributes = program_.attributes;
    if (!attributes.entry.empty()) tokens_.fail("there are two entries");
    attributes.entry = tokens_.take();
    tokens_.expect("(");
    parse_variable();
    tokens_.expect(")");
    if (tokens_.accept(".maxntid")) {
      attributes.max_threads = number();
      while (tokens_.accept(",")) attributes.max_threads *= number();
    }
    if (tokens_.accept(".minnctapersm")) number();
    tokens_.expect("{");
    parse_statements();
    program_.code.push_back({.action = Action::exit});
    for (const auto& [index, label] : jumps_) {
      const auto list = label_lists_.try_emplace(label, 1, label).first;
      for (const std::string_view each : list->second) {
        if (!labels_.contains(each)) tokens_.fail("there is no label " + std::string(each));
        program_.code[index].targets.push_back(labels_[each]);
      }
    }
  }

  void parse_statements() {
    while (!tokens_.accept("}")) {
      if (tokens_.accept("{")) {
        parse_statements();
        continue;
      }
      if (tokens_.accept(".reg")) {
        parse_registers();
      } else if (tokens_.accept(".pragma")) {
        tokens_.take();
      } else if (tokens_.peek().starts_with('.')) {
        parse_variable();
      } else if (!parse_instruction_or_label()) {
        continue;
      }
      tokens_.expect(";");
    }
  }

  // False for a plain label, which has no semicolon.
  bool parse_instruction_or_label() {
    Instruction instruction;
    if (tokens_.accept("@")) {
      instruction.guard_value = !tokens_.accept("!");
      instruction.guard = value();
    }
    const std::string_view word = tokens_.take_any();
    if (tokens_.accept(":")) {
      labels_[word] = program_.code.size();
      if (!tokens_.accept(".branchtargets")) return false;
      do label_lists_[word].push_back(tokens_.take());
      while (tokens_.accept(","));
      return true;
    }
    instruction.line = tokens_.line();
    if (!decode(word, instruction)) tokens_.fail("'" + std::string(word) + "' is unknown");
    if (instruction.action == Action::branch) {
      if (word.starts_with("brx")) {
        instruction.in[0] = value();
        tokens_.expect(",");
      }
      jumps_.emplace_back(program_.code.size(), tokens_.take());
    } else if (tokens_.peek() != ";") {
      parse_operands(instruction);
    }
    program_.code.push_back(std::move(instruction));
    return true;
  }

  Operand operand(Instruction& instruction) {
    Operand parts;
    if (tokens_.accept("[")) {
      parts.push_back(value());
      if (tokens_.accept("+")) instruction.offset = static_cast<std::int64_t>(number());
      tokens_.expect("]");
      return parts;
    }
    const bool is_vector = tokens_.accept("{");
    do parts.push_back(tokens_.accept("_") ? new_register(0) : value());
    while (tokens_.accept(is_vector ? "," : "|"));
    if (is_vector) tokens_.expect("}");
    return parts;
  }

  void parse_operands(Instruction& instruction) {
    const std::string& opcode = instruction.opcode;
    Operand results;
    Operand sources;
    if (!opcode.starts_with("st.") && !opcode.starts_with("red.") && !opcode.starts_with("bar")) {
      results = operand(instruction);
      tokens_.expect(",");
    }
    do std::ranges::copy(operand(instruction), std::back_inserter(sources));
    while (tokens_.accept(","));
    if (results.size() > instruction.out.size() || sources.size() > instruction.in.size()) {
      tokens_.fail("there are too many operands");
    }
    if (results.empty()) results.push_back(new_register(0));
    std::ranges::copy(results, instruction.out.begin());
    std::ranges::copy(sources, instruction.in.begin());
    instruction.out_mask = masks_[results.front()];
    if (instruction.action == Action::warp) instruction.in.back() = sources.back();
    if (instruction.action == Action::compute_pair) instruction.count = results.size();
    if (opcode.starts_with("mov.") && results.size() + sources.size() > 2) {
      instruction.action = results.size() > 1 ? Action::unpack : Action::pack;
      instruction.count = std::max(results.size(), sources.size());
    }
  }

  Tokens tokens_;
  Program program_;
  std::vector<Bits> masks_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<Bits, std::uint32_t> literals_;
  std::map<std::string_view, std::uint32_t> labels_;
  std::map<std::string_view, std::vector<std::string_view>> label_lists_;
  std::vector<std::pair<std::size_t, std::string_view>> jumps_;
};

}  // namespace

Program parse(std::string_view ptx) { return Parser(ptx).parse_module(); }

}  // namespace crosswarp::simulator
