#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernel_signature.hpp"
#include "crosswarp/array.hpp"

namespace crosswarp {

/// The memory of one loaded module's `__device__` and `__constant__` variables. Each is made, with
/// its initial value, when it is first asked for.
class VariableStore {
 public:
  Array array_of(const Variable& variable);
  std::vector<Array> arrays_of(std::span<const Variable> variables);

  /// One that has been made.
  std::optional<Array> find(std::string_view name);

 private:
  std::mutex mutex_;
  std::map<std::string, Array, std::less<>> arrays_;
};

}  // namespace crosswarp
