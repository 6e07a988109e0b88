#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "crosswarp/launch.hpp"

namespace crosswarp {

/// How closely a launch is watched.
struct Safety {
  bool check = false;
  bool guards = true;
  double time_limit = 0;  ///< In seconds; 0 for none.
  std::span<const std::string> suppress{};
  const std::function<void(const Finding&)>* warn = nullptr;

  /// What the environment asks for. It is read once. Throws LaunchError if it is malformed.
  static const Safety& by_default();

  /// From a `LaunchOptions` or a `BodyCall`, which outlives the result.
  template <class Options>
  static Safety of(const Options& options) {
    const Safety& usual = by_default();
    if (!(options.time_limit >= 0)) refuse_time_limit(options.time_limit);
    return {.check = options.check.value_or(usual.check),
            .guards = options.guards,
            .time_limit = options.time_limit > 0 ? options.time_limit : usual.time_limit,
            .suppress = options.suppress,
            .warn = &options.warn};
  }

 private:
  [[noreturn]] static void refuse_time_limit(double seconds);
};

}  // namespace crosswarp
