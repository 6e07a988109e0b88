#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "crosswarp/parameter.hpp"

namespace crosswarp {

/// A `__device__` or `__constant__` variable. Each loaded module has its own copy.
struct Variable {
  Parameter parameter;              ///< Of kind `array`; the element is the innermost one.
  std::vector<std::int64_t> shape;  ///< Its array dimensions; none for a single element.
  std::uint64_t bytes = 0;
  std::string initial_bytes;  ///< Zeros follow these.
};

/// What the source says about a kernel.
struct Signature {
  std::string name;
  std::string location;  ///< "file:line:column" of the declaration.
  /// The caller's, then one for each of `variables`, then the `Residency` table if it is asked for.
  /// The front end sets `written` unless the type is const; `ir::finish_kernel` refines it.
  std::vector<Parameter> parameters;
  std::uint32_t max_group_size = 0;       ///< The kernel's own limit; 0 if it states none.
  std::uint32_t min_resident_groups = 0;  ///< From `__launch_bounds__`; 0 if it states none.
  bool whole_groups = false;  ///< A count of threads is rounded up to whole groups, as in CUDA.
  std::vector<Variable> variables{};  ///< Those that it uses, or that kernels launched by it use.
  bool asks_occupancy = false;

  std::span<const Parameter> callers_parameters() const {
    return std::span(parameters).first(parameters.size() - variables.size() - asks_occupancy);
  }
};

}  // namespace crosswarp
