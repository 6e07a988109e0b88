// Turns an MLX-style body into a whole source file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/body_kernel.hpp"

namespace crosswarp {

/// A scalar is a 0-d input, which has no layout. Only Metal has constant pointers.
enum class Passing : std::uint8_t { scalar, constant_pointer, device_pointer };

/// Which of `<input>_shape`, `<input>_strides` and `<input>_ndim` the body mentions.
struct LayoutUse {
  bool shape = false;
  bool strides = false;
  bool ndim = false;
};

/// The length of CUDA's `Shape` and `Strides`, which are passed by value: `MAX_NDIM`.
inline constexpr std::size_t cuda_layout_axes = 10;

class BodySource {
 public:
  virtual ~BodySource() = default;

  const BodyKernelOptions& options() const { return options_; }
  Language language() const { return language_; }
  const LayoutUse& layout_use(std::size_t input) const { return layout_uses_[input]; }

  /// The generated kernel's name in its module.
  virtual std::string kernel_name() const = 0;
  virtual Passing passing_of(const Array& input) const = 0;

  /// The parameters are each input, followed by those of its layout unless it is a scalar, and
  /// then the outputs. The call must have the right numbers of inputs and outputs.
  virtual std::string generate(const BodyCall& call) const = 0;

  /// Advice to append to a compile error's message, or nothing.
  virtual std::string hint_for(std::string_view message, const BodyCall& call) const = 0;

 protected:
  /// Throws LaunchError for names that are no identifiers or are repeated.
  BodySource(BodyKernelOptions options, Language language);

  std::string function_name() const { return "custom_kernel_" + options_.name; }

  /// Puts the user's header and body in place. `ending` follows the function's closing brace.
  std::string assemble(std::string_view prelude, std::string_view opening,
                       std::string_view ending) const;

 private:
  BodyKernelOptions options_;
  Language language_;
  std::vector<LayoutUse> layout_uses_;
};

std::unique_ptr<BodySource> metal_body(BodyKernelOptions options);
std::unique_ptr<BodySource> cuda_body(BodyKernelOptions options);

/// Whether a compiler's message is about the input's shape, strides or number of axes.
bool blames_layout(std::string_view message, const std::string& input);

}  // namespace crosswarp
