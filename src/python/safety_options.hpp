#pragma once

#include "python/values.hpp"

namespace crosswarp::python {

/// Reads `check`, `guards`, `time_limit` or `suppress` into a `LaunchOptions` or a `BodyCall`.
/// False if the keyword is none of them.
template <class Options>
bool read_safety_option(const Subject& option, nb::handle value, Options& options) {
  const std::string_view keyword = option.role;
  if (keyword == "check") {
    if (!value.is_none()) options.check = flag_from(value, option);
  } else if (keyword == "guards") {
    if (!value.is_none()) options.guards = flag_from(value, option);
  } else if (keyword == "time_limit") {
    if (!value.is_none() && !nb::try_cast(value, options.time_limit))
      option.refuse("a number of seconds", value);
  } else if (keyword == "suppress") {
    if (value.is_none()) return true;
    const Items lines(value, option, "a list of lines such as 'kernel.metal:12'");
    for (std::size_t i = 0; i < lines.size(); ++i)
      options.suppress.emplace_back(text_from(lines[i], option));
  } else {
    return false;
  }
  return true;
}

}  // namespace crosswarp::python
