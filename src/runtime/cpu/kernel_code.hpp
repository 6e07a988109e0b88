#pragma once

#include "core/lowered_kernel.hpp"
#include "runtime/bundle/ready_code.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/cpu/loaded_image.hpp"
#include "runtime/cpu/run_groups.hpp"

namespace crosswarp::cpu {

/// From the cache, or else from the compiler. See `compiler` for `need`.
Image image_of(const LoweredKernel& kernel, const Variant& variant, std::string_view need = {});

/// One kernel's machine code, made or loaded as launches need each variant, from any thread.
class KernelCode {
 public:
  struct Loaded {
    explicit Loaded(const Image& unloaded) : image(unloaded) {}

    LoadedImage image;
    CostHistory history;
  };

  KernelCode(const LoweredKernel& kernel, const ReadyImages<Variant, Image>& ready)
      : kernel_(kernel), ready_(ready) {}

  /// With a bundle, the plan may get a more general variant.
  Loaded& loaded(LaunchPlan& plan);

  /// Spreads the launch over the pool, and waits for it. It has a binding for every parameter.
  void run(const Launch& launch, Supervisor& supervisor, Sender sender = {});

 private:
  const LoweredKernel& kernel_;
  const ReadyImages<Variant, Image>& ready_;
  OnceMap<Variant, Loaded> variants_;
};

}  // namespace crosswarp::cpu
