#pragma once

#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "crosswarp/expression.hpp"
#include "ops/formula/promotion.hpp"

namespace crosswarp {

/// A step of a lazy computation, or one of its arrays or numbers. It never changes once shared.
struct Expression::Node {
  struct Step {
    std::string_view function;
    std::string_view pattern;  ///< Its Metal, with {0} for the first argument; empty for a call.
    Dtype computed_in;
  };

  Node(std::variant<Step, Array, Scalar> own, ops::ValueType own_type, Shape own_shape)
      : content(std::move(own)), type(own_type), shape(std::move(own_shape)) {}
  Node(const Node&) = default;
  Node& operator=(const Node&) = delete;

  /// Takes no stack for a long chain.
  ~Node();

  std::variant<Step, Array, Scalar> content;
  ops::ValueType type;
  Shape shape;
  std::vector<std::shared_ptr<Node>> arguments;
};

namespace ops {

using Node = Expression::Node;
using SharedNode = std::shared_ptr<Node>;

}  // namespace ops
}  // namespace crosswarp
