#pragma once

#include "core/lowered_kernel.hpp"
#include "crosswarp/kernel.hpp"
#include "python/callable.hpp"

namespace crosswarp::python {

/// Turns a Python call into a launch of a module's kernel.
class Launcher final : public CallHandler {
 public:
  explicit Launcher(Kernel kernel);

  nb::object call(const CallArguments& call) const override;
  const Kernel& kernel() const { return kernel_; }

 private:
  Kernel kernel_;
  const Signature& signature_;
};

}  // namespace crosswarp::python
