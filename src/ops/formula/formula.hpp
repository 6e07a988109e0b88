// What an operation computes for one element, as Metal source with its types settled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/source.hpp"
#include "crosswarp/operations.hpp"
#include "ops/index_map_part.hpp"

namespace crosswarp::ops {

enum class Role : std::uint8_t {
  element,  ///< An array that is broadcast.
  reader,   ///< An array that is read at any index.
  number,
  index,
};

struct Input {
  Role role;
  Dtype dtype;  ///< As the formula sees it. An index has the kernel's own `Index` type.
  std::optional<Dtype> must_fit{};   ///< For a number.
  std::optional<Stencil> stencil{};  ///< For a reader.
  bool is_window = false;            ///< For a reader: see `Part`.
};

struct Formula {
  /// The operands in order, then the indices, then `out` if `reads_out`.
  std::vector<Input> inputs;
  bool reads_out = false;
  Dtype result = Dtype::float32;
  bool uses_double = false;
  bool uses_complex = false;
  bool uses_special_functions = false;
  Edge edge = Edge::clamp;

  /// These go in `namespace formula`, and give `compute(inputs...)`, which returns a `cw::Value`.
  /// The type of input k is `__cw_input_k`, and that of the value is `__cw_value`.
  std::string declaration{};
  std::string definition{};

  bool checks_value = false;      ///< Whether a float that is returned for an integer is an error.
  Dtype common = Dtype::float32;  ///< What `T` stands for.
  Digest key{};
};

/// `compute`'s head, for inputs of these names.
std::string head_of_compute(std::span<const std::string> names);

/// A user's text, with all that its meaning depends on.
struct Request {
  std::string_view operation;
  std::string_view text;
  std::span<const Operand> operands;
  std::optional<Dtype> dtype{};
  std::optional<Dtype> out{};  ///< Of an `out` that has an element for each of the formula's.
  std::optional<std::span<const std::string>> indices{};
  Edge edge = Edge::clamp;
  const Part* part = nullptr;

  bool is_window(const Operand& operand) const {
    return part && part->arrays.contains(operand.name);
  }
};

std::shared_ptr<const Formula> formula_for(const Request& request);

}  // namespace crosswarp::ops
