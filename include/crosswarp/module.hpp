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

  struct State;
  explicit Module(std::shared_ptr<State> state);

 private:
  std::shared_ptr<State> state_;
  std::shared_ptr<VariableStore> variables_;
};

CROSSWARP_API Module load(const std::filesystem::path& file, const CompileOptions& options = {});
CROSSWARP_API Module compile(std::string source, const CompileOptions& options = {});

}  // namespace crosswarp
