// The values zeros:N, iota:N and random:N.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "crosswarp/array.hpp"

namespace crosswarp::cli {

struct Generator {
  enum class Kind : std::uint8_t { zeros, iota, random };
  Kind kind = Kind::zeros;
  std::int64_t elements = 0;
};

// None if the text does not start with a generator's name and a colon.
std::optional<Generator> parse_generator(std::string_view text);

// `components` numbers for each element, in a 1-d array. The parameter's name seeds `random`, so
// that two parameters differ and two runs do not.
Array generate(Generator generator, std::int64_t components, Dtype dtype,
               const std::string& parameter_name);

}  // namespace crosswarp::cli
