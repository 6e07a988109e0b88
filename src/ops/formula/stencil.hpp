// Where an expression reads an array, when that can be told from its text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crosswarp/operations.hpp"
#include "ops/user_code.hpp"

namespace crosswarp::ops {

/// One argument of one read: `index + constant + sign * number`.
struct Reach {
  std::size_t axis = 0;  ///< Of the array.
  std::optional<std::size_t> index{};
  std::int64_t constant = 0;
  std::optional<std::size_t> number{};  ///< An operand's position.
  int sign = 1;
};

using Stencil = std::vector<Reach>;

/// Whether the text has `name(`, `name[` or `name.shape`.
bool is_read_by_index(const UserCode& code, std::string_view name);

/// None unless every argument of every read is a `Reach`. Throws CompileError for a read with the
/// wrong number of indices.
std::optional<Stencil> stencil_of(const UserCode& code, const Operand& array,
                                  std::span<const Operand> operands,
                                  std::span<const std::string> indices);

/// `constant + sign * number`
std::int64_t offset_of(const Reach& reach, std::span<const Operand> operands);

/// The positions at which reads need no edge rule: [low, high) on each axis.
struct Interior {
  explicit Interior(const Shape& shape) : low(shape.size()), high(shape) {}

  void keep_inside(const Stencil& stencil, const Shape& array, std::span<const Operand> operands);

  Shape low;
  Shape high;
};

}  // namespace crosswarp::ops
