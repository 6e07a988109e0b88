#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/dtype.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/launch.hpp"
#include "crosswarp/module.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

/// The arguments of MLX's `mx.fast.metal_kernel` and `mx.fast.cuda_kernel`.
struct BodyKernelOptions {
  std::string name{};
  std::vector<std::string> input_names{};
  std::vector<std::string> output_names{};
  std::string source{};
  std::string header{};
  bool ensure_row_contiguous = true;
  bool atomic_outputs = false;  ///< Metal only.
  MathMode math_mode = MathMode::safe;
  std::int64_t shared_memory = 0;  ///< CUDA only: bytes of `extern __shared__` memory.
  bool strict = false;             ///< Metal only: as in `CompileOptions`.
};

using TemplateArgument = std::variant<bool, int, Dtype>;

/// The arguments of a call to such a kernel, under MLX's names.
struct BodyCall {
  std::vector<Array> inputs{};
  std::vector<std::pair<std::string, TemplateArgument>> template_arguments{};
  Size3 grid{};         ///< Counts threads, not groups. CUDA gets whole blocks that cover it.
  Size3 threadgroup{};  ///< Clamped to `grid` on each axis.
  std::vector<Shape> output_shapes{};
  std::vector<Dtype> output_dtypes{};
  std::optional<Scalar> init_value{};
  bool verbose = false;  ///< Prints the generated source.
  std::string device{};

  // As in `LaunchOptions`.
  std::function<void()> poll{};
  std::function<void(std::string_view)> print{};
  std::optional<bool> check{};
  bool guards = true;
  double time_limit = 0;
  std::vector<std::string> suppress{};
  std::function<void(const Finding&)> warn{};

  /// Arrays to write in place of new ones: row-contiguous, and of the shapes and dtypes above.
  std::vector<Array> outputs{};
};

/// A kernel given as a body, whose signature is generated from each call's arguments.
class CROSSWARP_API BodyKernel {
 public:
  /// Allocates the outputs where the inputs live, and runs the kernel as `Kernel` does.
  std::vector<Array> operator()(const BodyCall& call) const;

  struct State;
  explicit BodyKernel(std::shared_ptr<State> state);

 private:
  std::shared_ptr<State> state_;
};

CROSSWARP_API BodyKernel metal_kernel(BodyKernelOptions options);
CROSSWARP_API BodyKernel cuda_kernel(BodyKernelOptions options);

}  // namespace crosswarp
