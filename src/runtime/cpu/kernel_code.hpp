#pragma once

#include "core/lowered_kernel.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/cpu/loaded_image.hpp"
#include "runtime/cpu/run_groups.hpp"

namespace crosswarp::cpu {

/// One kernel's machine code, made or loaded as launches need each variant, from any thread.
class KernelCode {
 public:
  struct Loaded {
    explicit Loaded(const Image& unloaded) : image(unloaded) {}

    LoadedImage image;
    CostHistory history;
  };

  explicit KernelCode(const LoweredKernel& kernel) : kernel_(kernel) {}

  Loaded& loaded(const Variant& variant);

  /// Spreads the launch over the pool, and waits for it. It has a binding for every parameter.
  void run(const Launch& launch, Sender sender = {});

 private:
  const LoweredKernel& kernel_;
  OnceMap<Variant, Loaded> variants_;
};

}  // namespace crosswarp::cpu
