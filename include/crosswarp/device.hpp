#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "crosswarp/export.hpp"

namespace crosswarp {

struct DeviceInfo {
  std::string name;                 ///< What `device` options take, such as "cpu".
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

}  // namespace crosswarp
