// Conversion between real dtypes that accounts for every value it changes.
#pragma once

#include <cstdint>
#include <functional>

#include "crosswarp/array.hpp"

namespace crosswarp::cli {

bool is_float(Dtype dtype);

// Part of a 1-d contiguous array. It does not keep the array alive.
Array slice(const Array& array, std::int64_t first, std::int64_t count);

struct Converted {
  Array array;
  std::int64_t rounded = 0;
  std::int64_t flushed_to_zero = 0;  // These count as rounded too.
};

// A float dtype takes the nearest value, unless that is infinite; any other takes only an equal
// one. A value that is not taken is refused.
Converted convert(const Array& flat, Dtype dtype);

// The same for `size` values that `part(first, count)` gives piece by piece.
Converted convert(std::int64_t size, const std::function<Array(std::int64_t, std::int64_t)>& part,
                  Dtype dtype);

// Tells the user, on standard error, what a conversion did.
void note_conversion(std::string_view what, const Converted& converted);

}  // namespace crosswarp::cli
