#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "crosswarp/dtype.hpp"

namespace crosswarp {

enum class ParameterKind : std::uint8_t {
  array,         ///< A pointer. Takes an array.
  value,         ///< A value or reference. Takes a number, an array of its components, or bytes.
  group_memory,  ///< `threadgroup` or `extern __shared__`. Takes a size in bytes, or nothing.
};

/// A parameter that the caller supplies. Positions such as the thread's index are not listed.
struct Parameter {
  std::string name;
  std::string type;  ///< As the kernel's language spells it: "device float4*".
  ParameterKind kind = ParameterKind::array;
  std::optional<Dtype> dtype;       ///< Of a scalar, or a vector's components. None for a struct.
  std::uint32_t components = 1;     ///< 3 for float3, 16 for float4x4.
  std::uint64_t element_bytes = 1;  ///< 16 for float3, 12 for packed_float3, 1 for void.
  std::uint32_t alignment = 1;
  bool written = false;  ///< Whether the kernel may change it.
};

}  // namespace crosswarp
