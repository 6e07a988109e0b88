// The interface of a back end.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/lowered_kernel.hpp"
#include "core/residency.hpp"
#include "crosswarp/device.hpp"
#include "runtime/bundle/ready_code.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp {

class DeviceMemory;
struct Origin;

/// One kernel on one device. It makes or loads code as launches need it, from any thread.
class Executable {
 public:
  virtual ~Executable() = default;

  virtual GroupLimits group_limits() const = 0;

  /// The same, with a best size that follows the kernel's occupancy, which may take a compile.
  virtual GroupLimits tuned_limits(std::uint64_t /*shared_bytes*/) const { return group_limits(); }

  /// The most that group-memory parameters may take, beside what the kernel declares.
  virtual std::uint64_t free_shared_bytes() const = 0;

  virtual Residency residency() const = 0;

  /// For each thread. 0 on a device where they limit nothing.
  virtual std::uint32_t registers() const { return 0; }

  /// A device with its own memory copies host bindings there and, if they are written, back. It
  /// need not wait for a launch that writes none.
  virtual void run(const Launch& launch) = 0;
};

/// Devices live until the process ends.
class Device {
 public:
  virtual std::string_view name() const = 0;
  virtual DeviceInfo info() const = 0;

  /// None if it works on the host's memory.
  virtual DeviceMemory* memory() const { return nullptr; }

  /// The most bytes that an atomic sum or compare-exchange can have.
  virtual std::size_t widest_atomic() const { return 8; }

  /// All three outlive the result.
  virtual std::unique_ptr<Executable> prepare(const LoweredKernel& kernel, const ReadyFamily& ready,
                                              const Origin& origin) const = 0;

 protected:
  ~Device() = default;
};

/// With an empty name, the default device. Throws LaunchError if there is no such device.
const Device& find_device(std::string_view name);

}  // namespace crosswarp
