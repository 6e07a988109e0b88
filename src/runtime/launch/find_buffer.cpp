#include "runtime/launch/find_buffer.hpp"

namespace crosswarp {

std::optional<std::size_t> buffer_near(const Signature& signature,
                                       std::span<const Binding> bindings, std::uint64_t address,
                                       bool for_writing, std::uint64_t slack) {
  std::optional<std::size_t> near;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.kind == ParameterKind::group_memory || !bindings[i].data ||
        (for_writing && !parameter.written)) {
      continue;
    }
    const Extent& extent = bindings[i].extent;
    const std::uint64_t place =
        address - reinterpret_cast<std::uintptr_t>(bindings[i].data) + extent.before;
    if (place < extent.bytes()) return i;
    if (place + slack <= extent.bytes() + 2 * slack) near = i;
  }
  return near;
}

}  // namespace crosswarp
