#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "core/lowered_kernel.hpp"
#include "crosswarp/kernel.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/device.hpp"

namespace crosswarp {

struct Kernel::State {
  explicit State(LoweredKernel kernel, ReadyFamily code = {})
      : lowered(std::move(kernel)), ready(std::move(code)) {
    ready.resize(1 + lowered.descendants.size());
  }

  static const State& of(const Kernel& kernel) { return *kernel.state_; }

  Executable& executable_on(std::string_view device) { return executable_on(find_device(device)); }
  Executable& executable_on(const Device& device) {
    return executables.get(&device, [&] { return device.prepare(lowered, ready); });
  }

  const LoweredKernel lowered;
  ReadyFamily ready;
  OnceMap<const Device*, Executable> executables;
};

}  // namespace crosswarp
