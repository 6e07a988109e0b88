#include <algorithm>
#include <array>

#include "ops/fusion/shapes.hpp"
#include "ops/map.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr std::string_view operation = "index_map";
constexpr std::array<std::string_view, 4> edge_names = {"clamp", "zero", "wrap", "mirror"};

Shape shape_of(const std::vector<Operand>& operands, const IndexMapOptions& options) {
  if (options.shape) return *options.shape;
  if (options.out) return options.out->shape();
  for (const Operand& operand : operands) {
    if (const auto* array = std::get_if<Array>(&operand.value)) return array->shape();
  }
  fail("{}: with no array among the operands, the call needs a shape", operation);
}

/// i, j, k and l, but for those that name an operand.
std::vector<std::string> usual_indices(std::size_t rank, const std::vector<Operand>& operands) {
  std::vector<std::string> names;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::string letter(1, static_cast<char>('i' + axis));
    const bool is_free =
        axis < 4 && std::ranges::find(operands, letter, &Operand::name) == operands.end();
    names.push_back(is_free ? letter : fmt::format("index_{}", axis));
  }
  return names;
}

std::vector<std::string> named_indices(std::string_view text, const Shape& shape) {
  constexpr std::string_view separators = " ,\t\n";
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    at += names.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  }
  if (names.size() != shape.size()) {
    fail("{}: the shape {} needs {} indices, but '{}' names {}", operation, ops::shape_text(shape),
         shape.size(), text, names.size());
  }
  return names;
}

void check_readable(const ops::Formula& formula, const std::vector<Operand>& operands,
                    const Shape& shape) {
  if (formula.edge == Edge::zero || std::ranges::count(shape, 0) > 0) return;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (formula.inputs[i].role != ops::Role::reader || formula.inputs[i].is_window ||
        std::get<Array>(operands[i].value).size() > 0)
      continue;
    fail("{}: '{}' is empty, so only the edge rule 'zero' can read it", operation,
         operands[i].name);
  }
}

std::shared_ptr<const ops::Formula> formula_of(std::string_view expression,
                                               const std::vector<Operand>& operands,
                                               const IndexMapOptions& options,
                                               const ops::Part* part) {
  const Shape shape = shape_of(operands, options);
  const std::vector<std::string> indices = options.indices ? named_indices(*options.indices, shape)
                                                           : usual_indices(shape.size(), operands);
  return ops::formula_for({.operation = operation,
                           .text = expression,
                           .operands = operands,
                           .dtype = options.dtype,
                           .out = options.out ? std::optional(options.out->dtype()) : std::nullopt,
                           .indices = indices,
                           .edge = options.edge,
                           .part = part});
}

Array run(std::string_view expression, const std::vector<Operand>& operands,
          const IndexMapOptions& options, const ops::Part* part) {
  const Shape shape = shape_of(operands, options);
  const auto formula = formula_of(expression, operands, options, part);
  ops::check_broadcast_to(shape, "the shape", operation, *formula, operands);
  check_readable(*formula, operands, shape);
  return ops::run_map(
      {operation, *formula, operands, options.out, options.device, options.poll, part}, shape);
}

}  // namespace

Edge edge_named(std::string_view name) {
  const auto* found = std::ranges::find(edge_names, name);
  if (found == edge_names.end())
    fail("there is no edge rule '{}'; the rules are {}", name, fmt::join(edge_names, ", "));
  return static_cast<Edge>(found - edge_names.begin());
}

Array index_map(std::string_view expression, const std::vector<Operand>& operands,
                const IndexMapOptions& options) {
  return run(expression, operands, options, nullptr);
}

Array ops::index_map_part(std::string_view expression, const std::vector<Operand>& operands,
                          const IndexMapOptions& options, const Part& part) {
  return run(expression, operands, options, &part);
}

std::map<std::string, std::optional<ops::Stencil>> ops::index_map_reads(
    std::string_view expression, const std::vector<Operand>& operands,
    const IndexMapOptions& options) {
  const auto formula = formula_of(expression, operands, options, nullptr);
  std::map<std::string, std::optional<Stencil>> reads;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (formula->inputs[i].role != Role::reader) continue;
    std::optional<Stencil>& stencil = reads[operands[i].name] = formula->inputs[i].stencil;
    if (!stencil) continue;
    for (Reach& reach : *stencil) reach = {reach.axis, reach.index, offset_of(reach, operands)};
  }
  return reads;
}

}  // namespace crosswarp
