// NumPy's broadcasting.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ops/formula/formula.hpp"

namespace crosswarp::ops {

/// As Python writes it: "(3,)".
std::string shape_text(const Shape& shape);

/// Grows `shape` to take in `other`. False if they do not broadcast.
bool broadcast_with(Shape& shape, const Shape& other);

/// Of the arrays that the formula broadcasts. Throws LaunchError, naming two that do not fit.
Shape broadcast_shape(std::string_view operation, const Formula& formula,
                      std::span<const Operand> operands);

/// Throws LaunchError unless all of those broadcast to `shape`, which messages call `role`.
void check_broadcast_to(const Shape& shape, std::string_view role, std::string_view operation,
                        const Formula& formula, std::span<const Operand> operands);

/// Empty axes count as 1. Throws LaunchError for a negative length, or too many elements or axes.
std::uint64_t checked_size(std::string_view operation, const Shape& shape);

}  // namespace crosswarp::ops
