// Writing arrays, wherever they live.
#pragma once

#include "crosswarp/array.hpp"

namespace crosswarp {

class DeviceMemory;

/// Of a device that has its own. Throws LaunchError if there is no such device.
CROSSWARP_API DeviceMemory& memory_of(std::string_view device);

inline bool is_on_host(const Array& array) { return array.device() == "cpu"; }

/// The arrays have one shape and dtype, and do not overlap. They may be on different devices.
CROSSWARP_API void copy_elements(const Array& from, const Array& to);

/// `to` is row-contiguous. The value is converted as by `astype`.
CROSSWARP_API void fill_elements(const Array& to, const Scalar& value);

}  // namespace crosswarp
