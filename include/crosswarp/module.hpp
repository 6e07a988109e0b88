#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/array.hpp"
#include "crosswarp/compile_options.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/kernel.hpp"

namespace crosswarp {

struct BundleOptions {
  std::vector<std::string> targets{"cpu"};  ///< "cpu", which is this processor, or such as "sm_90".
  std::vector<std::string> kernels{};       ///< Empty for all of `kernel_names`.
  std::vector<Size3> group_sizes{};  ///< Get fast code, as the best size does. Any size runs.
};

class VariableStore;

/// The kernels of one source file. Machine code is made, or read from the cache, on first launch.
class CROSSWARP_API Module {
 public:
  /// Takes a name from `kernel_names`, or a template with its arguments: "scale<float, 4>".
  Kernel operator[](std::string_view name) const;

  const std::vector<std::string>& kernel_names() const;

  /// A `__device__` or `__constant__` variable, to read and write in place between launches. A
  /// vector adds an axis of components, and a struct one of bytes. Each load has its own variables.
  Array variable(std::string_view name) const;
  std::vector<std::string> variable_names() const;

  /// The bytes of a file that `load` takes, and whose kernels run without the compiler library.
  std::string bundle(const BundleOptions& options = {}) const;

  struct State;
  explicit Module(std::shared_ptr<State> state);

 private:
  std::shared_ptr<State> state_;
  std::shared_ptr<VariableStore> variables_;
};

/// Takes a source file or a bundle. A bundle is machine code: trust it as you would a library.
CROSSWARP_API Module load(const std::filesystem::path& file, const CompileOptions& options = {});
CROSSWARP_API Module compile(std::string source, const CompileOptions& options = {});

}  // namespace crosswarp
