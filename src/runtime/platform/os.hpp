// What linux.cpp and macos.cpp each give the rest of this folder, beside their part of system.hpp.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace crosswarp::platform::os {

extern const char* const library_suffix;

std::filesystem::path cache_folder_in(const std::filesystem::path& home);

/// The first thing that a worker thread does.
void set_up_worker();

/// Empty if it is not known.
std::span<std::byte> own_stack();

struct ArmFeature {
  std::string_view name;
  int linux_bit;           ///< In AT_HWCAP, or from 64 on in AT_HWCAP2.
  const char* apple_name;  ///< Under hw.optional.arm.
};

bool has(const ArmFeature& feature);

/// The design of an AArch64 processor, for people; empty if it is not known.
std::string arm_model();

/// Differs between AArch64 processors of one model whose features differ.
std::string arm_capabilities();

}  // namespace crosswarp::platform::os
