#pragma once

#include <fmt/format.h>

#include <utility>

#include "crosswarp/error.hpp"

namespace crosswarp::cli {

inline constexpr int exit_failure = 1;
inline constexpr int exit_wrong_call = 2;

// Ends the command with `exit_wrong_call`.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw LaunchError(fmt::format(format, std::forward<Args>(args)...));
}

// Runs `body`, and puts `context` before the message of a wrong call.
template <class Body>
auto in_context(std::string_view context, Body body) {
  try {
    return body();
  } catch (const LaunchError& error) {
    refuse("{}: {}", context, error.what());
  }
}

}  // namespace crosswarp::cli
