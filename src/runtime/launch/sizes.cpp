#include "runtime/launch/sizes.hpp"

#include <algorithm>
#include <bit>

#include "core/limits.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

bool all_within(const Size3& size, std::int64_t min, std::int64_t max) {
  return std::min({size.x, size.y, size.z}) >= min && std::max({size.x, size.y, size.z}) <= max;
}

Counts narrowed(const Size3& size) {
  return {static_cast<std::uint32_t>(size.x), static_cast<std::uint32_t>(size.y),
          static_cast<std::uint32_t>(size.z)};
}

Counts threads_in_groups(std::string_view kernel, const Size3& groups, const Counts& group_size) {
  Counts threads = checked_thread_count(kernel, "groups", groups);
  for (int axis = 0; axis < 3; ++axis) {
    if (__builtin_mul_overflow(threads[axis], group_size[axis], &threads[axis])) {
      fail("kernel '{}': groups {} of size {} exceed the limit of {} threads on one axis", kernel,
           to_string(groups), to_string(widened(group_size)), max_threads_per_axis);
    }
  }
  return threads;
}

}  // namespace

Counts LaunchSizes::groups() const {
  Counts groups = total_threads;
  for (int axis = 0; axis < 3; ++axis) {
    if (groups[axis] > 1) groups[axis] = (groups[axis] - 1) / group_size[axis] + 1;
  }
  return groups;
}

GroupLimits group_limits_of(const Signature& signature, std::uint32_t best_size) {
  const std::uint32_t own = signature.max_group_size;
  const std::uint32_t max = own == 0 ? max_group_size : std::min(own, max_group_size);
  const std::uint32_t whole_warps = max < warp_size ? max : max / warp_size * warp_size;
  return {.max_size = max,
          .best_size = std::min(whole_warps, best_size),
          .whole_groups = signature.whole_groups};
}

Counts LaunchSizes::position_of(const Counts& group, std::uint32_t thread,
                                bool edges_are_dense) const {
  Counts position{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::uint32_t size = group_size[axis];
    const std::uint32_t origin = group[axis] * size;
    if (edges_are_dense) size = std::min(size, total_threads[axis] - origin);
    position[axis] = origin + thread % size;
    thread /= size;
  }
  return position;
}

std::string to_string(const Size3& size) {
  return fmt::format("({}, {}, {})", size.x, size.y, size.z);
}

Counts tile_for(const Counts& total_threads, std::uint32_t threads) {
  const auto [x, y, z] = total_threads;
  if (x >= threads || (y <= 1 && z <= 1)) return {threads, 1, 1};
  const std::uint32_t room = std::bit_floor(threads);
  const std::uint32_t width = std::bit_ceil(std::min(x, room));
  const std::uint32_t rest = room / width;
  const std::uint32_t height = z <= 1 ? rest : std::bit_ceil(std::min(y, rest));
  return {width, height, rest / height};
}

Counts checked_thread_count(std::string_view kernel, std::string_view option, const Size3& size) {
  if (!all_within(size, 0, max_threads_per_axis)) {
    fail("kernel '{}': {} must be from 0 to {} on each axis, but is {}", kernel, option,
         max_threads_per_axis, to_string(size));
  }
  return narrowed(size);
}

Counts checked_group_size(std::string_view kernel, std::string_view option, const Size3& size,
                          const GroupLimits& limits) {
  if (!all_within(size, 1, INT64_MAX)) {
    fail("kernel '{}': {} must be at least 1 on each axis, but is {}", kernel, option,
         to_string(size));
  }
  if (!all_within(size, 1, limits.max_size) || volume(narrowed(size)) > limits.max_size) {
    fail("kernel '{}': {} is {}, but a group of this kernel has at most {} threads in all", kernel,
         option, to_string(size), limits.max_size);
  }
  return narrowed(size);
}

void round_up_to_whole_groups(std::string_view kernel, LaunchSizes& sizes) {
  sizes.total_threads = threads_in_groups(kernel, widened(sizes.groups()), sizes.group_size);
}

void check_thread_total(std::string_view kernel, const LaunchSizes& sizes) {
  if (volume(sizes.total_threads) > max_threads) {
    fail("kernel '{}': {} threads exceed the limit of 2^62 in all", kernel,
         to_string(widened(sizes.total_threads)));
  }
}

LaunchSizes checked_sizes(std::string_view kernel, const LaunchOptions& options,
                          const GroupLimits& limits) {
  if (options.total_threads.has_value() == options.groups.has_value()) {
    fail("kernel '{}': a launch takes exactly one of total_threads and groups, but got {}", kernel,
         options.groups ? "both" : "neither");
  }
  LaunchSizes sizes{.total_threads = {}, .group_size = {limits.best_size, 1, 1}};
  if (options.group_size) {
    sizes.group_size = checked_group_size(kernel, "group_size", *options.group_size, limits);
  }
  if (options.groups) {
    sizes.total_threads = threads_in_groups(kernel, *options.groups, sizes.group_size);
  } else {
    sizes.total_threads = checked_thread_count(kernel, "total_threads", *options.total_threads);
    if (!options.group_size) sizes.group_size = tile_for(sizes.total_threads, limits.best_size);
    if (limits.whole_groups) round_up_to_whole_groups(kernel, sizes);
  }
  check_thread_total(kernel, sizes);
  return sizes;
}

}  // namespace crosswarp
