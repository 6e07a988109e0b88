// Where an array's elements lie, and copying between any two layouts.
#pragma once

#include <cstdint>
#include <vector>

#include "crosswarp/array.hpp"

namespace crosswarp {

/// The memory that an array spans, in bytes on either side of `Array::data`.
struct Extent {
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  std::uint64_t bytes() const { return before + after; }
};

Extent extent_of(const Array& array);

/// Whether a stride of 0 makes several elements one.
bool repeats_elements(const Array& array);

struct CopyAxis {
  std::int64_t count = 1;
  std::int64_t from_step = 0;  ///< In bytes.
  std::int64_t to_step = 0;
};

/// The fewest axes that describe a copy between two arrays of one shape, the slowest first.
std::vector<CopyAxis> merged_axes(const Array& from, const Array& to);

/// As `copy_elements`, with both arrays on the host.
void copy_host_elements(const Array& from, const Array& to);

}  // namespace crosswarp
