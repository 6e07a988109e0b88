#include "ops/fusion/shapes.hpp"

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::size_t max_axes = 64;
constexpr std::uint64_t max_elements = 1ULL << 56;

const Shape* broadcast_operand(const Formula& formula, std::span<const Operand> operands,
                               std::size_t i) {
  return formula.inputs[i].role == Role::element ? &std::get<Array>(operands[i].value).shape()
                                                 : nullptr;
}

}  // namespace

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

bool broadcast_with(Shape& shape, const Shape& other) {
  if (shape.size() < other.size()) shape.insert(shape.begin(), other.size() - shape.size(), 1);
  auto length = shape.end() - std::ssize(other);
  for (const std::int64_t wanted : other) {
    if (*length == 1) *length = wanted;
    if (*length++ != wanted && wanted != 1) return false;
  }
  return true;
}

Shape broadcast_shape(std::string_view operation, const Formula& formula,
                      std::span<const Operand> operands) {
  Shape shape;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Shape* own = broadcast_operand(formula, operands, i);
    if (!own || broadcast_with(shape, *own)) continue;
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      const Shape* other = broadcast_operand(formula, operands, earlier);
      if (Shape pair = *own; !other || broadcast_with(pair, *other)) continue;
      fail("{}: '{}' has shape {} and '{}' has shape {}, which do not broadcast together",
           operation, operands[earlier].name, shape_text(*other), operands[i].name,
           shape_text(*own));
    }
  }
  return shape;
}

void check_broadcast_to(const Shape& shape, std::string_view role, std::string_view operation,
                        const Formula& formula, std::span<const Operand> operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Shape* own = broadcast_operand(formula, operands, i);
    if (!own || *own == shape) continue;
    if (Shape both = shape; broadcast_with(both, *own) && both == shape) continue;
    fail("{}: '{}' has shape {}, which does not broadcast to {} {}", operation, operands[i].name,
         shape_text(*own), role, shape_text(shape));
  }
}

std::uint64_t checked_size(std::string_view operation, const Shape& shape) {
  if (shape.size() > max_axes)
    fail("{}: a shape has at most {} axes, but one has {}", operation, max_axes, shape.size());
  std::uint64_t size = 1;
  for (const std::int64_t length : shape) {
    if (length < 0) fail("{}: the shape {} has a negative length", operation, shape_text(shape));
    size = saturating_product(size, std::max<std::int64_t>(length, 1));
  }
  if (size > max_elements)
    fail("{}: the shape {} has more than 2^56 elements", operation, shape_text(shape));
  return size;
}

}  // namespace crosswarp::ops
