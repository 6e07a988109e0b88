// Where a launch runs.
#pragma once

#include <span>
#include <string_view>

#include "crosswarp/array.hpp"
#include "crosswarp/kernel.hpp"

namespace crosswarp {

class Device;

/// The device that a call names, else that of its arrays, else the default one. Host arrays are
/// copied to a device only if the call or CROSSWARP_DEVICE names it, or if they are tiny.
class CROSSWARP_API Placement {
 public:
  /// These throw LaunchError if there is no such device.
  Placement(std::string_view named, std::span<const Array> arrays);
  Placement(std::string_view named, std::span<const Argument> arguments);

  const Device& device() const { return *device_; }

  /// Where new results belong: with the arrays, so on the host if all of them are there.
  std::string_view home() const;

  /// Throws LaunchError if the launch cannot use this array. `what` is "kernel" or the like.
  void check(const Array& array, std::string_view what, std::string_view name,
             std::string_view parameter) const;

 private:
  Placement(std::string_view named, const Array* on_device);

  const Device* device_;
  bool has_device_arrays_;
  bool takes_host_arrays_ = true;
};

}  // namespace crosswarp
