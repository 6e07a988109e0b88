// Where an array's elements lie, and copying between any two layouts.
#pragma once

#include <cstdint>

#include "crosswarp/array.hpp"

namespace crosswarp {

/// The memory that an array spans, in bytes on either side of `Array::data`.
struct Extent {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

Extent extent_of(const Array& array);

/// Whether a stride of 0 makes several elements one.
bool repeats_elements(const Array& array);

/// The arrays have one shape and dtype, and do not overlap.
void copy_elements(const Array& from, const Array& to);

}  // namespace crosswarp
