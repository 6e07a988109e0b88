// Running an expression: as one kernel or, if it is very long, as a few.
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "ops/formula/functions.hpp"
#include "ops/generated_kernel.hpp"
#include "ops/lazy/node.hpp"
#include "ops/map.hpp"
#include "ops/reduce.hpp"
#include "runtime/cache/digest.hpp"

namespace crosswarp::ops {
namespace {

// Compiling takes more than twice as long for twice the steps, and a GPU takes only so many arrays.
constexpr std::size_t max_weight = 200;
constexpr std::size_t array_weight = 8;
constexpr std::size_t call_weight = 4;

bool same_view(const Array& a, const Array& b) {
  return a.data() == b.data() && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides() && a.device() == b.device();
}

/// Each node once, after its arguments.
std::vector<const SharedNode*> in_order(const SharedNode& root) {
  std::vector<const SharedNode*> order;
  std::unordered_map<const Node*, std::size_t> next_argument;
  for (std::vector<const SharedNode*> path{&root}; !path.empty();) {
    const Node& node = **path.back();
    std::size_t& next = next_argument[&node];
    if (next == node.arguments.size()) {
      order.push_back(path.back());
      path.pop_back();
    } else if (const SharedNode& argument = node.arguments[next++];
               !next_argument.contains(argument.get())) {
      path.push_back(&argument);
    }
  }
  return order;
}

/// The nodes' distinct arrays and their numbers, and what each node is called.
struct Program {
  explicit Program(const SharedNode& root) : order(in_order(root)) {
    for (const SharedNode* shared : order) {
      const Node& node = **shared;
      if (const auto* step = std::get_if<Node::Step>(&node.content)) {
        weight += step->pattern.empty() ? call_weight : 1;
        names[&node] = fmt::format("step{}", names.size());
      } else if (weight <= max_weight) {
        names[&node] = add_input(node);
      }
    }
  }

  const std::string& add_input(const Node& node) {
    const auto* array = std::get_if<Array>(&node.content);
    for (const Operand& operand : operands) {
      const auto* earlier = std::get_if<Array>(&operand.value);
      if (array && earlier && same_view(*array, *earlier)) return operand.name;
    }
    weight += array ? array_weight : 1;
    inputs.push_back({array ? Role::element : Role::number, node.type.dtype});
    std::string name = fmt::format("input{}", operands.size());
    if (array) return operands.emplace_back(Operand{std::move(name), *array}).name;
    return operands.emplace_back(Operand{std::move(name), std::get<Scalar>(node.content)}).name;
  }

  std::string statement(const Node& node, const Node::Step& step) const {
    std::vector<std::string> arguments;
    arguments.reserve(node.arguments.size());
    for (const SharedNode& argument : node.arguments) {
      arguments.push_back(
          fmt::format("cw::convert<{}>({})",
                      metal_type(step.function == "astype" ? step.computed_in
                                                           : working_dtype(step.computed_in)),
                      names.at(argument.get())));
    }
    const std::string value =
        step.pattern.empty()
            ? fmt::format("{}({})", step.function, fmt::join(arguments, ", "))
            : fmt::format(fmt::runtime(step.pattern), arguments.front(), arguments.back());
    return fmt::format("const auto {} = cw::convert<{}>({});\n", names.at(&node),
                       metal_type(node.type.dtype), value);
  }

  Formula formula() const {
    const Node& root = **order.back();
    Formula result{.inputs = inputs, .result = root.type.dtype};
    std::string body;
    for (const SharedNode* shared : order) {
      const Node& node = **shared;
      const auto* step = std::get_if<Node::Step>(&node.content);
      for (const Dtype dtype : {node.type.dtype, step ? step->computed_in : node.type.dtype}) {
        result.uses_double |= dtype == Dtype::float64;
        result.uses_complex |= dtype == Dtype::complex64;
      }
      if (!step) continue;
      result.uses_special_functions |= step->pattern.empty() && is_special_function(step->function);
      body += statement(node, *step);
    }
    std::vector<std::string> parameters(operands.size());
    std::ranges::transform(operands, parameters.begin(), &Operand::name);
    const std::string head = head_of_compute(parameters);
    result.declaration = head + ";";
    result.definition = fmt::format("{} {{\n{}return {};\n}}", head, body, names.at(&root));
    KernelKey key(result.definition, result.result);
    for (const Input& input : inputs)
      key.add(std::array{static_cast<int>(input.role), static_cast<int>(input.dtype)});
    result.key = digest_of(key.bytes());
    return result;
  }

  std::vector<const SharedNode*> order;
  std::unordered_map<const Node*, std::string> names;
  std::vector<Operand> operands;
  std::vector<Input> inputs;
  std::size_t weight = 0;  ///< Past `max_weight`, this is all that is right.
};

Array run(const Program& program, const MapOptions& options) {
  const Formula formula = program.formula();
  const Call call{"eval", formula, program.operands, options.out, options.device, options.poll};
  return run_map(call, shape_of_map(call));
}

/// Rebuilds the graph from its leaves. Wherever it grows too heavy, the arguments become arrays,
/// each of which is freed after its last use.
SharedNode evaluate_early_steps(const SharedNode& root, std::span<const SharedNode* const> order,
                                const MapOptions& options) {
  struct Rebuilt {
    SharedNode node;
    std::size_t most_weight = 0;
    std::size_t uses = 0;
  };
  std::unordered_map<const Node*, Rebuilt> rebuilt;
  for (const SharedNode* original : order) {
    for (const SharedNode& argument : (*original)->arguments) ++rebuilt[argument.get()].uses;
  }
  for (const SharedNode* original : order) {
    const std::vector<SharedNode>& arguments = (*original)->arguments;
    Rebuilt& own = rebuilt[original->get()];
    own.node = std::make_shared<Node>(**original);
    own.most_weight = array_weight;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      own.node->arguments[i] = rebuilt[arguments[i].get()].node;
      own.most_weight += rebuilt[arguments[i].get()].most_weight;
    }
    if (own.most_weight > max_weight) own.most_weight = Program(own.node).weight;
    for (std::size_t i = 0; own.most_weight > max_weight && i < arguments.size(); ++i) {
      Rebuilt& argument = rebuilt[arguments[i].get()];
      if (!argument.node->arguments.empty()) {
        const Array values =
            run(Program(argument.node), {.device = options.device, .poll = options.poll});
        argument.node = std::make_shared<Node>(values, argument.node->type, values.shape());
        argument.most_weight = array_weight;
      }
      own.node->arguments[i] = argument.node;
    }
    for (const SharedNode& argument : arguments) {
      if (--rebuilt[argument.get()].uses == 0) rebuilt.erase(argument.get());
    }
  }
  return rebuilt[root.get()].node;
}

/// Calls `use` with a program for the root that is light enough for one kernel.
template <class Use>
Array with_program(const SharedNode& root, const MapOptions& options, const Use& use) {
  const Program whole(root);
  if (whole.weight <= max_weight) return use(whole);
  return use(Program(evaluate_early_steps(root, whole.order, options)));
}

}  // namespace
}  // namespace crosswarp::ops

namespace crosswarp {

Array Expression::eval(const MapOptions& options) const {
  const Expression value = options.dtype ? astype(*options.dtype) : *this;
  return ops::with_program(value.node_, options,
                           [&](const ops::Program& program) { return run(program, options); });
}

Array Expression::reduce(Reduction reduction, const ReduceOptions& options) const {
  const Expression value = options.dtype ? astype(*options.dtype) : *this;
  return ops::with_program(value.node_, {.device = options.device, .poll = options.poll},
                           [&](const ops::Program& program) {
                             const ops::Formula formula = program.formula();
                             return ops::run_reduction({"reduce", formula, program.operands,
                                                        options.out, options.device, options.poll},
                                                       reduction, options);
                           });
}

}  // namespace crosswarp
