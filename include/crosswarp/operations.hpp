// Array operations that run as one kernel. docs/arrays.md gives their rules.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/dtype.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

/// An array or a number, and what an expression calls it.
struct Operand {
  std::string name;
  std::variant<Array, Scalar> value;
};

struct MapOptions {
  std::optional<Array> out{};    ///< Written and returned, in place of a new array.
  std::optional<Dtype> dtype{};  ///< Of the expression's value, in place of NumPy's choice.
  std::string device{};          ///< As in `LaunchOptions`.
  std::function<void()> poll{};  ///< As in `LaunchOptions`.
};

/// Evaluates a Metal expression or statement block for each element of the broadcast operands.
CROSSWARP_API Array map(std::string_view expression, const std::vector<Operand>& operands,
                        const MapOptions& options = {});

/// What is read beyond the ends of `a b c`.
enum class Edge : std::uint8_t {
  clamp,   ///< a a | a b c | c c
  zero,    ///< 0 0 | a b c | 0 0
  wrap,    ///< b c | a b c | a b
  mirror,  ///< c b | a b c | b a
};

/// Throws LaunchError for any text but an `Edge`'s name.
CROSSWARP_API Edge edge_named(std::string_view name);

struct IndexMapOptions {
  std::optional<Shape> shape{};          ///< Left out: that of `out`, else that of the first array.
  std::optional<std::string> indices{};  ///< A name for each axis, as in "y x". Left out: i j k l.
  Edge edge = Edge::clamp;
  std::optional<Array> out{};  ///< This and the rest are as in `MapOptions`.
  std::optional<Dtype> dtype{};
  std::string device{};
  std::function<void()> poll{};
};

/// As `map`, but the expression sees its indices, and reads arrays anywhere: `img(y, x + 1)`.
CROSSWARP_API Array index_map(std::string_view expression, const std::vector<Operand>& operands,
                              const IndexMapOptions& options = {});

enum class Reduction : std::uint8_t { sum, prod, min, max, argmin, argmax, any, all };

/// Throws LaunchError for any text but a `Reduction`'s name.
CROSSWARP_API Reduction reduction_named(std::string_view name);

struct ReduceOptions {
  std::optional<std::vector<std::int64_t>> axis{};  ///< Left out: all. -1 is the last.
  bool keepdims = false;
  std::optional<Array> out{};  ///< This and the rest are as in `MapOptions`.
  std::optional<Dtype> dtype{};
  std::string device{};
  std::function<void()> poll{};
};

/// Reduces what `map` would give, without storing it.
CROSSWARP_API Array map_reduce(std::string_view expression, Reduction reduction,
                               const std::vector<Operand>& operands,
                               const ReduceOptions& options = {});

}  // namespace crosswarp
