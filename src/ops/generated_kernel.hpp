// The kernels of array operations: Metal source that is generated once for each key.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "crosswarp/kernel.hpp"

namespace crosswarp::ops {

/// All that a generated source depends on. It is quicker to put together than the source is.
class KernelKey {
 public:
  template <class... Parts>
  explicit KernelKey(const Parts&... parts) {
    (add(parts), ...);
  }

  void add(std::string_view text) {
    add(text.size());
    bytes_.append(text);
  }

  template <class T>
    requires std::has_unique_object_representations_v<T> &&
             (!std::is_convertible_v<T, std::string_view>)
  void add(const T& value) {
    const auto* start = reinterpret_cast<const char*>(&value);
    bytes_.append(start, start + sizeof value);
  }

  std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }

 private:
  fmt::memory_buffer bytes_;
};

struct GeneratedSource {
  std::string text;    ///< `#include "name"` finds any .metal or .h file under src/ops by its name.
  std::string kernel;  ///< As for `Module::operator[]`.
  bool allows_double = false;  ///< Literals with no suffix are then doubles, in included files too.
};

/// From memory, else from the disk cache or the compiler. Exported for the image library alone.
CROSSWARP_API Kernel generated_kernel(const KernelKey& key,
                                      const std::function<GeneratedSource()>& generate);

/// The type of an array's elements in Metal. "complex.h" defines complex64's.
CROSSWARP_API std::string_view metal_type(Dtype dtype);

}  // namespace crosswarp::ops
