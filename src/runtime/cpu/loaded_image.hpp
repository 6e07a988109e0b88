#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

/// An image in executable memory.
class LoadedImage {
 public:
  /// Throws Error if the system has no memory for it, or does not let it run.
  explicit LoadedImage(const Image& image);
  ~LoadedImage();
  LoadedImage(const LoadedImage&) = delete;
  LoadedImage& operator=(const LoadedImage&) = delete;

  Entry entry() const { return entry_; }
  std::uint64_t scratch_bytes() const { return scratch_bytes_; }
  std::uint64_t stack_bytes() const { return stack_bytes_; }
  std::uint32_t batch_groups() const { return batch_groups_; }
  const std::vector<FaultSite>& fault_sites() const { return fault_sites_; }
  const std::vector<std::string>& loop_locations() const { return loop_locations_; }
  const std::vector<CheckSite>& check_sites() const { return check_sites_; }

 private:
  LoadedImage() = default;

  std::span<std::byte> pages_;
  Entry entry_ = nullptr;
  std::uint64_t scratch_bytes_ = 0;
  std::uint64_t stack_bytes_ = 0;
  std::uint32_t batch_groups_ = 1;
  std::vector<FaultSite> fault_sites_;
  std::vector<std::string> loop_locations_;
  std::vector<CheckSite> check_sites_;
};

}  // namespace crosswarp::cpu
