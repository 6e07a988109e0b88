#include "crosswarp/dtype.hpp"

#include <algorithm>
#include <array>

#include "runtime/arrays/element_types.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

constexpr std::array<std::string_view, 14> names = {
    "bool",  "uint8", "uint16",  "uint32",  "uint64",  "int8",     "int16",
    "int32", "int64", "float16", "float32", "float64", "bfloat16", "complex64"};

}  // namespace

void refuse_dtype(Dtype dtype) { fail("{} is not the number of a dtype", static_cast<int>(dtype)); }

std::size_t size_of(Dtype dtype) {
  return with_element_type(dtype, [](auto element) { return sizeof element; });
}

std::string_view name_of(Dtype dtype) {
  const auto index = static_cast<std::size_t>(dtype);
  if (index >= names.size()) refuse_dtype(dtype);
  return names[index];
}

Dtype dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    fail("'{}' is not a dtype; these are: {}", name, fmt::join(names, ", "));
  return static_cast<Dtype>(found - names.begin());
}

}  // namespace crosswarp
