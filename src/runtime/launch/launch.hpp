#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "crosswarp/array.hpp"
#include "crosswarp/kernel.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/launch/safety.hpp"
#include "runtime/launch/sizes.hpp"

namespace crosswarp {

/// The memory that one parameter gets. Group memory has a size, but no address yet.
struct Binding {
  void* data = nullptr;
  Extent extent{};
  bool on_device = false;       ///< In the own memory of the launch's device, not the host's.
  bool is_blank = false;        ///< What it holds before the launch does not matter.
  bool must_be_filled = false;  ///< An output of which the checker expects every element written.
};

inline Binding binding_of(const Array& array) {
  return {array.data(), extent_of(array), !is_on_host(array)};
}

inline bool is_aligned(const void* data, const Parameter& parameter) {
  return (reinterpret_cast<std::uintptr_t>(data) & (parameter.alignment - 1)) == 0;
}

/// A checked launch of at least one thread, as a device receives it.
struct Launch {
  LaunchSizes sizes;
  std::span<const Binding> bindings;  ///< One for each parameter but the `Residency` table.
  const std::function<void()>& poll;  ///< See `LaunchOptions::poll`.
  const std::function<void(std::string_view)>& print;  ///< See `LaunchOptions::print`.
  Safety safety = Safety::by_default();
};

}  // namespace crosswarp
