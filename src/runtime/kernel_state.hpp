#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "core/lowered_kernel.hpp"
#include "crosswarp/kernel.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/device.hpp"
#include "runtime/origin.hpp"

namespace crosswarp {

struct Kernel::State {
  State(LoweredKernel kernel, std::shared_ptr<const Origin> source, ReadyFamily code = {})
      : lowered(std::move(kernel)), origin(std::move(source)), ready(std::move(code)) {
    ready.resize(1 + lowered.descendants.size());
  }

  static const State& of(const Kernel& kernel) { return *kernel.state_; }

  Executable& executable_on(std::string_view device) { return executable_on(find_device(device)); }
  Executable& executable_on(const Device& device) {
    return executables.get(&device, [&] { return device.prepare(lowered, ready, *origin); });
  }

  const LoweredKernel lowered;
  const std::shared_ptr<const Origin> origin;
  ReadyFamily ready;
  OnceMap<const Device*, Executable> executables;
};

}  // namespace crosswarp
