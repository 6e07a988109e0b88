#include "runtime/messages/problems.hpp"

#include <algorithm>

#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

std::string describe_thread(const ChildLaunch& launch, std::uint64_t thread) {
  const auto [x, y, z] = launch.sizes.total_threads;
  return fmt::format("in thread ({}, {}, {}) of ({}, {}, {}){}", thread % x, thread / x % y,
                     thread / x / y, x, y, z,
                     launch.depth == 0 ? "" : fmt::format(", at launch depth {}", launch.depth));
}

std::string rule_broken(const LaunchWords& given, const Residency& limits) {
  if (std::ranges::min(given.count) == 0 || std::ranges::min(given.group_size) == 0) {
    return "every size must be at least 1";
  }
  if (volume(given.group_size) > limits.max_group_size) {
    return fmt::format("a group of that kernel has at most {} threads", limits.max_group_size);
  }
  if (given.shared_bytes > limits.free_shared_bytes) {
    return fmt::format("it asks for {} bytes of shared memory, but at most {} are free",
                       given.shared_bytes, limits.free_shared_bytes);
  }
  return fmt::format("a launch has at most {} groups and {} threads on one axis", INT32_MAX,
                     max_threads_per_axis);
}

}  // namespace

void Problems::add(const ChildLaunch& launch, std::uint64_t thread,
                   const std::function<std::string(const std::string&)>& describe) {
  const std::scoped_lock lock(mutex_);
  is_empty_ = false;
  if (count_++ != 0 && (&launch != first_launch_ || thread >= first_thread_)) return;
  first_launch_ = &launch;
  first_thread_ = thread;
  first_ = describe(describe_thread(launch, thread));
}

void Problems::add_failure(const ChildLaunch& launch, const MessageSite& site,
                           std::uint64_t thread) {
  add(launch, thread, [&](const std::string& where) {
    return fmt::format("{}: kernel '{}' {}\n  {}", site.location, launch.kernel().signature.name,
                       site.text, where);
  });
}

void Problems::add_bad_launch(const ChildLaunch& launch, std::uint64_t thread,
                              const LaunchWords& given, const Signature& child,
                              const Residency& limits) {
  add(launch, thread, [&](const std::string& where) {
    const MessageSite& site = launch.kernel().sites.at(given.origin);
    return fmt::format(
        "{}: kernel '{}' could not launch '{}' with ({}) {} and a group size of ({}): {}\n"
        "  hint: skip such a launch, or handle it in the kernel by reading the thread's last "
        "error\n"
        "  {}",
        site.location, launch.kernel().signature.name, child.name, fmt::join(given.count, ", "),
        site.text, fmt::join(given.group_size, ", "), rule_broken(given, limits), where);
  });
}

void Problems::stop() noexcept {
  const std::scoped_lock lock(mutex_);
  if (!exception_) exception_ = std::current_exception();
  is_empty_ = false;
  has_stopped_ = true;
}

void Problems::throw_if_any() {
  if (is_empty()) return;
  const std::scoped_lock lock(mutex_);
  if (exception_) std::rethrow_exception(exception_);
  fail<KernelFault>("{}{}", first_,
                    count_ > 1 ? fmt::format("; {} more threads failed", count_ - 1) : "");
}

}  // namespace crosswarp
