#include "runtime/variables.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/arrays/allocation.hpp"
#include "runtime/fail.hpp"
#include "runtime/platform/fork_safe_lock.hpp"

namespace crosswarp {
namespace {

Array initial_array(const Variable& variable) {
  const Parameter& parameter = variable.parameter;
  const Dtype dtype = parameter.dtype.value_or(Dtype::uint8);
  Shape shape = variable.shape;
  const auto parts = static_cast<std::int64_t>(parameter.element_bytes / size_of(dtype));
  if (parts != 1 || !parameter.dtype) shape.push_back(parts);

  const std::size_t alignment = parameter.alignment;
  auto memory =
      std::make_shared<Allocation>(variable.bytes + alignment, Allocation::Contents::zeros);
  std::byte* data =
      memory->data() + (-reinterpret_cast<std::uintptr_t>(memory->data()) & (alignment - 1));
  std::memcpy(data, variable.initial_bytes.data(),
              std::min<std::size_t>(variable.initial_bytes.size(), variable.bytes));
  Array array = Array::view(data, std::move(shape), dtype, {.owner = std::move(memory)});
  if (array.nbytes() != variable.bytes) {
    fail<CompileError>("internal error: the variable '{}' has {} bytes, but its shape gives {}",
                       parameter.name, variable.bytes, array.nbytes());
  }
  return array;
}

}  // namespace

Array VariableStore::array_of(const Variable& variable) {
  const platform::ForkSafeLock lock(mutex_);
  const std::string& name = variable.parameter.name;
  auto found = arrays_.find(name);
  if (found == arrays_.end()) found = arrays_.emplace(name, initial_array(variable)).first;
  return found->second;
}

std::vector<Array> VariableStore::arrays_of(std::span<const Variable> variables) {
  std::vector<Array> arrays;
  arrays.reserve(variables.size());
  for (const Variable& variable : variables) arrays.push_back(array_of(variable));
  return arrays;
}

std::optional<Array> VariableStore::find(std::string_view name) {
  const platform::ForkSafeLock lock(mutex_);
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) return std::nullopt;
  return found->second;
}

}  // namespace crosswarp
