#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/kernel_signature.hpp"
#include "crosswarp/launch.hpp"
#include "runtime/arithmetic.hpp"

namespace crosswarp {

using Counts = std::array<std::uint32_t, 3>;

inline constexpr std::uint64_t max_threads = 1ULL << 62;

/// The product, or UINT64_MAX if that overflows.
constexpr std::uint64_t volume(const Counts& counts) {
  return saturating_product(std::uint64_t{counts[0]} * counts[1], counts[2]);
}

constexpr Size3 widened(const Counts& counts) { return {counts[0], counts[1], counts[2]}; }

/// A launch's sizes, once checked.
struct LaunchSizes {
  Counts total_threads;
  Counts group_size;

  Counts groups() const;

  /// The place in the launch of a group's n-th thread. With `edges_are_dense`, an edge group counts
  /// its threads by its own size.
  Counts position_of(const Counts& group, std::uint32_t thread, bool edges_are_dense) const;
};

/// How large a kernel's groups may be on a device, and how large they should be.
struct GroupLimits {
  std::uint32_t max_size = 0;
  std::uint32_t best_size = 0;
  bool whole_groups = false;  ///< See `Signature`.
};

/// With the kernel's own limit counted in.
GroupLimits group_limits_of(const Signature& signature, std::uint32_t best_size);

std::string to_string(const Size3& size);

/// A group of at most `threads` threads that suits the launch's shape: one row, or a tile with
/// power-of-two sides if rows are short. There are few such shapes, as each may cost a compile.
Counts tile_for(const Counts& total_threads, std::uint32_t threads);

/// These throw LaunchError. `option` is the caller's name for the size.
Counts checked_thread_count(std::string_view kernel, std::string_view option, const Size3& size);
Counts checked_group_size(std::string_view kernel, std::string_view option, const Size3& size,
                          const GroupLimits& limits);
LaunchSizes checked_sizes(std::string_view kernel, const LaunchOptions& options,
                          const GroupLimits& limits);

/// Throws LaunchError if that gives too many threads on an axis.
void round_up_to_whole_groups(std::string_view kernel, LaunchSizes& sizes);

/// Throws LaunchError if there are too many threads to number.
void check_thread_total(std::string_view kernel, const LaunchSizes& sizes);

}  // namespace crosswarp
