// Numbers as text, in both directions. What is printed reads back as the same value.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/launch.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp::cli {

std::string_view trimmed(std::string_view text);

// An integer (decimal or 0x), a float (inf and nan too), true or false.
Scalar parse_number(std::string_view text);

// A whole number from 0 up; 1e6 is one.
std::int64_t parse_count(std::string_view text);

// X[,Y[,Z]]. `option` names it in a message.
Size3 parse_size(std::string_view option, std::string_view text);

// Numbers between commas. Floats are rounded to `dtype`; one that does not fit it is refused.
Array parse_list(std::string_view text, Dtype dtype);

// The elements of a 1-d real array, between commas.
std::string list_text(const Array& array);

// "1 element", "3 elements".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace crosswarp::cli
