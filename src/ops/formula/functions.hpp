// The maths functions that expressions may call, and the dtypes that they give.
#pragma once

#include <cstdint>
#include <string_view>

namespace crosswarp::ops {

enum class Gives : std::uint8_t {
  common,     ///< Its arguments' promoted dtype.
  real,       ///< A float, even for integers.
  first,      ///< A float for its first argument; the others are of another nature.
  truth,      ///< bool.
  magnitude,  ///< As `common`, but float32 for complex64.
  choice,     ///< As `common`, leaving out the first argument.
  selection,  ///< As `common`, leaving out the last argument.
};

bool is_function(std::string_view name);

Gives what_it_gives(std::string_view function);

/// Whether it needs "special_functions.h", which is slow to compile.
bool is_special_function(std::string_view function);

/// Whether a list of words, with a space on both sides of each, has this one.
bool lists(std::string_view list, std::string_view word);

}  // namespace crosswarp::ops
