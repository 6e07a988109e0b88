// Building an expression: the shape and dtype of each step.
#include <algorithm>

#include "ops/formula/functions.hpp"
#include "ops/fusion/shapes.hpp"
#include "ops/lazy/node.hpp"
#include "runtime/arrays/convert.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

using ops::Kind;
using ops::SharedNode;

/// What a step computes in.
enum class Domain : std::uint8_t {
  any,       ///< The arguments' promoted dtype.
  no_bool,   ///< The same, but bools are refused.
  counting,  ///< The same, but bools count as int8.
  real,      ///< The smallest float that holds it.
  quotient,  ///< float64 for integers.
};

struct Rule {
  std::string_view names;
  std::size_t arity;
  Domain domain;
  Kind highest;  ///< The highest kind that it takes.
  std::string_view pattern{};
};

constexpr Rule rules[] = {
    {" add ", 2, Domain::any, Kind::complex, "{0} + {1}"},
    {" subtract ", 2, Domain::no_bool, Kind::complex, "{0} - {1}"},
    {" multiply ", 2, Domain::any, Kind::complex, "{0} * {1}"},
    {" true_divide ", 2, Domain::quotient, Kind::complex, "{0} / {1}"},
    {" negative ", 1, Domain::no_bool, Kind::complex, "-{0}"},
    {" invert ", 1, Domain::any, Kind::integer, "~{0}"},
    {" bitwise_and ", 2, Domain::any, Kind::integer, "{0} & {1}"},
    {" bitwise_or ", 2, Domain::any, Kind::integer, "{0} | {1}"},
    {" bitwise_xor ", 2, Domain::any, Kind::integer, "{0} ^ {1}"},
    {" left_shift ", 2, Domain::counting, Kind::integer,
     "ulong({1}) < 8 * sizeof({0}) ? {0} << {1} : 0"},
    {" right_shift ", 2, Domain::counting, Kind::integer,
     "ulong({1}) < 8 * sizeof({0}) ? {0} >> {1} : -({0} < 0)"},
    {" less ", 2, Domain::any, Kind::complex, "{0} < {1}"},
    {" less_equal ", 2, Domain::any, Kind::complex, "{0} <= {1}"},
    {" greater ", 2, Domain::any, Kind::complex, "{0} > {1}"},
    {" greater_equal ", 2, Domain::any, Kind::complex, "{0} >= {1}"},
    {" equal ", 2, Domain::any, Kind::complex, "{0} == {1}"},
    {" not_equal ", 2, Domain::any, Kind::complex, "{0} != {1}"},
    {" sign ", 1, Domain::no_bool, Kind::real, "{0} != {0} ? {0} : ({0} > 0) - ({0} < 0)"},
    {" abs imag isfinite isinf isnan real ", 1, Domain::any, Kind::complex},
    {" ceil floor trunc ", 1, Domain::any, Kind::real},
    {" conj square ", 1, Domain::counting, Kind::complex},
    {" cos exp log sin sqrt ", 1, Domain::real, Kind::complex},
    {" arccos arccosh arcsin arcsinh arctan arctanh cbrt cosh degrees erf erfc exp2 expm1 log10 "
     "log1p"
     " log2 radians rint rsqrt sigmoid signbit sinh tan tanh ",
     1, Domain::real, Kind::real},
    {" arctan2 copysign hypot logaddexp ", 2, Domain::real, Kind::real},
    {" maximum minimum ", 2, Domain::any, Kind::complex},
    {" floor_divide mod ", 2, Domain::counting, Kind::real},
    {" power ", 2, Domain::counting, Kind::complex},
    {" clip where ", 3, Domain::any, Kind::complex},
};

bool compares(std::string_view function) {
  return ops::lists(" equal greater greater_equal less less_equal not_equal ", function);
}

const Rule& rule_for(std::string_view function, std::size_t arity) {
  const auto* rule =
      std::ranges::find_if(rules, [&](const Rule& own) { return ops::lists(own.names, function); });
  if (rule == std::end(rules) || function.find(' ') != function.npos)
    fail("expressions have no function '{}'", function);
  if (arity != rule->arity) fail("{} takes {} arguments, but got {}", function, rule->arity, arity);
  return *rule;
}

Shape common_shape(std::string_view function, std::span<const SharedNode> arguments) {
  Shape shape;
  for (const SharedNode& argument : arguments) {
    const Shape before = shape;
    if (ops::broadcast_with(shape, argument->shape)) continue;
    fail("{}: the shapes {} and {} do not broadcast together", function, ops::shape_text(before),
         ops::shape_text(argument->shape));
  }
  return shape;
}

Dtype dtype_for(std::string_view function, const Rule& rule,
                std::span<const SharedNode> arguments) {
  ops::ValueType type;
  for (const SharedNode& argument : arguments) type = ops::promote(type, argument->type);
  const Kind kind = ops::kind_of(type.dtype);
  if (kind > rule.highest || (kind == Kind::boolean && rule.domain == Domain::no_bool)) {
    fail("{} does not take {}; convert it with astype()", function, name_of(type.dtype));
  }
  if (rule.domain == Domain::counting && kind == Kind::boolean) return Dtype::int8;
  if (rule.domain == Domain::quotient && kind < Kind::real) return Dtype::float64;
  return rule.domain == Domain::real ? ops::real_for(type.dtype) : type.dtype;
}

/// A whole number must fit an integer dtype, unless it is only compared.
Dtype holding_numbers(std::string_view function, Dtype dtype,
                      std::span<const SharedNode> arguments) {
  for (const SharedNode& argument : arguments) {
    const auto* number = std::get_if<Scalar>(&argument->content);
    if (!number || ops::kind_of(dtype) != Kind::integer) continue;
    if (function == "power" && argument == arguments[1] && !ops::fits(*number, Dtype::uint64)) {
      fail("power: an integer has no negative power, such as {}; convert it with astype()",
           to_string(*number));
    }
    if (ops::fits(*number, dtype)) continue;
    if (!compares(function)) {
      fail("{}: {} cannot hold the number {}; convert the array with astype()", function,
           name_of(dtype), to_string(*number));
    }
    dtype = ops::promote(dtype, argument->type.dtype);
  }
  return dtype;
}

/// A number takes the dtype of the step that it goes into.
SharedNode settled(const SharedNode& node, Dtype dtype) {
  if (node->type.strength != ops::Strength::weak) return node;
  return std::make_shared<ops::Node>(node->content, ops::ValueType{dtype, ops::Strength::array},
                                     Shape());
}

Expression step_of(ops::Node::Step step, Dtype result, Shape shape,
                   std::vector<SharedNode> arguments) {
  auto node = std::make_shared<ops::Node>(step, ops::ValueType{result, ops::Strength::array},
                                          std::move(shape));
  node->arguments = std::move(arguments);
  return Expression(std::move(node));
}

}  // namespace

Expression::Node::~Node() {
  std::vector<SharedNode> rest = std::move(arguments);
  while (!rest.empty()) {
    const SharedNode last = std::move(rest.back());
    rest.pop_back();
    // Copies keep the arguments alive while `last` ends.
    if (last.use_count() == 1)
      rest.insert(rest.end(), last->arguments.begin(), last->arguments.end());
  }
}

Expression::Expression(std::shared_ptr<Node> node) : node_(std::move(node)) {}

Expression::Expression(const Array& array)
    : node_(std::make_shared<Node>(array, ops::ValueType{array.dtype(), ops::Strength::array},
                                   array.shape())) {}

Expression::Expression(Scalar number)
    : node_(std::make_shared<Node>(number, ops::type_of(number), Shape())) {}

const Shape& Expression::shape() const { return node_->shape; }
Dtype Expression::dtype() const { return node_->type.dtype; }

Expression Expression::astype(Dtype dtype) const {
  return step_of({"astype", "{0}", dtype}, dtype, shape(), {settled(node_, this->dtype())});
}

Expression Expression::call(std::string_view function, std::span<const Expression> arguments) {
  const Rule& rule = rule_for(function, arguments.size());
  std::vector<SharedNode> nodes;
  for (const Expression& argument : arguments) nodes.push_back(argument.node_);
  Shape shape = common_shape(function, nodes);
  const bool chooses = function == "where";
  if (chooses) nodes[0] = arguments[0].astype(Dtype::bool_).node_;
  const std::span<SharedNode> values = std::span(nodes).subspan(chooses ? 1 : 0);
  const Dtype dtype = holding_numbers(function, dtype_for(function, rule, values), values);
  for (SharedNode& value : values) value = settled(value, dtype);

  Node::Step step{
      rule.names.substr(rule.names.find(fmt::format(" {} ", function)) + 1, function.size()),
      rule.pattern, dtype};
  if (function == "invert" && dtype == Dtype::bool_) step.pattern = "!{0}";
  const ops::Gives gives = ops::what_it_gives(function);
  const bool is_real_part = gives == ops::Gives::magnitude && dtype == Dtype::complex64;
  const Dtype result = compares(function) || gives == ops::Gives::truth ? Dtype::bool_
                       : is_real_part                                   ? Dtype::float32
                                                                        : dtype;
  return step_of(step, result, std::move(shape), std::move(nodes));
}

}  // namespace crosswarp
