#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/export.hpp"

namespace crosswarp {

struct DeviceInfo {
  std::string name;                 ///< What `device` options take, such as "cpu" or "cuda:0".
  std::string model;                ///< The maker's name for the hardware.
  std::uint32_t compute_units = 0;  ///< On the CPU, the worker threads.
  std::uint32_t warp_size = 0;
  std::uint32_t max_group_size = 0;
  std::uint64_t max_threads_per_axis = 0;
  std::uint64_t max_shared_bytes = 0;   ///< Group memory, for each group.
  std::uint64_t max_private_bytes = 0;  ///< Local arrays, for each thread.
  std::uint64_t memory_bytes = 0;
};

/// The devices present, the best one first.
CROSSWARP_API std::vector<DeviceInfo> devices();

/// Waits for the work given to a device or, with no name, to any. Throws KernelFault if some of it
/// went wrong. Only launches and copies that write no host array return before they are done.
CROSSWARP_API void synchronize(std::string_view device = {});

}  // namespace crosswarp
