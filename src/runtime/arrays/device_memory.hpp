#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "crosswarp/array.hpp"

namespace crosswarp {

/// The memory of a device that the host cannot address. Work on it happens in the order of the
/// calls, launches included, and only `download` and `wait` wait for it.
class DeviceMemory {
 public:
  /// It may be let go while work that uses it is still under way.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  /// Throws LaunchError unless the array's memory is this device's.
  virtual void check_view(const Array& array) = 0;

  /// The host's memory may change as soon as this returns.
  virtual void upload(const void* from, void* to, std::size_t bytes) = 0;
  virtual void download(const void* from, void* to, std::size_t bytes) = 0;

  /// As `copy_elements`, with both arrays on this device.
  virtual void copy(const Array& from, const Array& to) = 0;

  /// Sets each element of a row-contiguous array to the low bytes of `bits`.
  virtual void fill(const Array& to, std::uint64_t bits) = 0;

  /// Throws KernelFault if any of the work went wrong.
  virtual void wait() = 0;

  /// Another library's stream on this device, numbered as in DLPack.
  using Stream = std::uintptr_t;

  /// Where this device's own work goes.
  virtual Stream stream() = 0;

  /// Later work here waits for what that stream has been given so far or, with none, any stream.
  virtual void follow(std::optional<Stream> other) = 0;

  /// Later work on that stream waits for the work here so far.
  virtual void lead(Stream other) = 0;

 protected:
  ~DeviceMemory() = default;
};

}  // namespace crosswarp
