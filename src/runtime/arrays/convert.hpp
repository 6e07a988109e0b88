// Conversions between dtypes. Floats round to nearest; a float becomes an integer by truncating and
// saturating, NaN giving 0; integers wrap. Memory need not be aligned.
#pragma once

#include <cstdint>
#include <string>

#include "crosswarp/dtype.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

void convert_elements(const void* from, Dtype from_dtype, void* to, Dtype to_dtype,
                      std::int64_t count);

// Those below are exported for the Python extension alone.

CROSSWARP_API void fill_elements(void* to, Dtype dtype, std::int64_t count, const Scalar& value);

/// Stores one element. False if more than a float's rounding was lost.
CROSSWARP_API bool store_if_fits(void* to, Dtype dtype, const Scalar& value);

CROSSWARP_API std::string to_string(const Scalar& value);

/// The numbers that fit, in words: "a whole number from 0 to 255".
CROSSWARP_API std::string describe_range(Dtype dtype);

}  // namespace crosswarp
