#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "crosswarp/error.hpp"

namespace crosswarp {

/// Throws, with the formatting kept out of the caller's own code.
template <class Exception = LaunchError, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Arguments...> format,
                                                 Arguments&&... arguments) {
  throw Exception(fmt::vformat(format, fmt::make_format_args(arguments...)));
}

}  // namespace crosswarp
