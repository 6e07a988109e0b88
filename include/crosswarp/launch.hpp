#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp {

struct Finding;

/// A count on up to three axes. It is signed so that a negative count is reported, not wrapped.
struct Size3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  constexpr Size3() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Size3(X on_x, Y on_y = 1, Z on_z = 1)
      : x(static_cast<std::int64_t>(on_x)),
        y(static_cast<std::int64_t>(on_y)),
        z(static_cast<std::int64_t>(on_z)) {}

  constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr std::int64_t& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  friend constexpr bool operator==(const Size3&, const Size3&) = default;
};

/// Give exactly one of `total_threads` and `groups`.
struct LaunchOptions {
  /// Metal gets exactly this many threads, in smaller groups at the edges. CUDA gets whole groups.
  std::optional<Size3> total_threads{};
  std::optional<Size3> groups{};
  std::optional<Size3> group_size{};  ///< Left out, it is chosen for the kernel and the device.
  std::int64_t shared_bytes = 0;      ///< Dynamic group memory; in Metal, for each parameter.
  std::string device{};               ///< Empty: the arrays' GPU, else CROSSWARP_DEVICE or the CPU.

  /// Called on the launching thread about every 20 ms of a long launch. If it
  /// throws, the launch stops and passes the exception on, leaving arrays partly written.
  std::function<void()> poll{};

  /// Takes what the kernel prints, in place of standard output. Called on the launching thread.
  std::function<void(std::string_view)> print{};

  std::optional<bool> check{};  ///< Runs the checker. Left out, CROSSWARP_CHECK decides.
  bool guards = true;           ///< Without them, an access out of range can corrupt the process.
  double time_limit = 0;        ///< In seconds. At 0, CROSSWARP_TIME_LIMIT decides.

  /// Lines, as "file:line", whose findings are dropped. They add to CROSSWARP_SUPPRESS.
  std::vector<std::string> suppress{};

  /// Takes the checker's warnings from a launch with no worse finding, in place of standard error.
  std::function<void(const Finding&)> warn{};
};

struct LaunchConfig {
  Size3 groups;
  Size3 group_size;
};

}  // namespace crosswarp
