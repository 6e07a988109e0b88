// One part of an `index_map` whose arrays are too large to be at hand. Exported for Python's Dask
// support alone.
#pragma once

#include <map>

#include "ops/formula/stencil.hpp"

namespace crosswarp::ops {

/// Where the elements that are at hand lie in a larger whole.
struct Window {
  Shape origin;
  Shape whole;
};

struct Part {
  Window result;
  /// The arrays, by name, of which only a window is given. It has every element that is read, with
  /// the edge rule applied: it may reach beyond the whole.
  std::map<std::string, Window, std::less<>> arrays;
};

/// For each array that is read by index, by name: where, if the text shows it. No `Reach` has a
/// `number`.
CROSSWARP_API std::map<std::string, std::optional<Stencil>> index_map_reads(
    std::string_view expression, const std::vector<Operand>& operands,
    const IndexMapOptions& options);

/// `options.shape` is the part's own. Indices and `shape()` are those of the whole.
CROSSWARP_API Array index_map_part(std::string_view expression,
                                   const std::vector<Operand>& operands,
                                   const IndexMapOptions& options, const Part& part);

}  // namespace crosswarp::ops
