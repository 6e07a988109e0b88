#pragma once

#include "crosswarp/body_kernel.hpp"
#include "python/callable.hpp"

namespace crosswarp::python {

/// Turns a Python call with MLX's keywords into a call of a body kernel.
class BodyLauncher final : public CallHandler {
 public:
  BodyLauncher(const BodyKernelOptions& options, Language language);

  nb::object call(const CallArguments& call) const override;

 private:
  BodyKernel kernel_;
  std::string name_;
  std::vector<std::string> input_names_;
  std::vector<std::string> output_names_;
};

}  // namespace crosswarp::python
