// Turns an MLX-style body into a whole Metal source file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/body_kernel.hpp"

namespace crosswarp {

enum class Passing : std::uint8_t { reference, constant_pointer, device_pointer };

Passing passing_of(const Array& input);

/// Which of `<input>_shape`, `<input>_strides` and `<input>_ndim` the body mentions.
struct LayoutUse {
  bool shape = false;
  bool strides = false;
  bool ndim = false;
};

class BodySource {
 public:
  /// Throws LaunchError for names that are no identifiers or are repeated.
  explicit BodySource(BodyKernelOptions options);

  const BodyKernelOptions& options() const { return options_; }
  const std::string& function_name() const { return function_name_; }
  const LayoutUse& layout_use(std::size_t input) const { return layout_uses_[input]; }

  /// The parameters are each input, followed by those of its layout unless it is a reference, and
  /// then the outputs. The call must have the right numbers of inputs and outputs.
  std::string generate(const BodyCall& call) const;

  /// Advice to append to a compile error's message, or nothing.
  std::string hint_for(std::string_view message, const BodyCall& call) const;

 private:
  BodyKernelOptions options_;
  std::string function_name_;
  std::vector<LayoutUse> layout_uses_;
};

}  // namespace crosswarp
