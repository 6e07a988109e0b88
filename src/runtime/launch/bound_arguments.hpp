#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/lowered_kernel.hpp"
#include "runtime/launch/arena.hpp"
#include "runtime/launch/launch.hpp"
#include "runtime/launch/placement.hpp"

namespace crosswarp {

/// A launch's arguments, checked against the signature and laid out as the kernel reads them.
class BoundArguments {
 public:
  /// Throws LaunchError. `shared_bytes` goes to each group-memory parameter with no argument.
  /// `variables` has an array for each of the signature's.
  BoundArguments(const Signature& signature, std::span<const Argument> arguments,
                 std::int64_t shared_bytes, const Placement& placement,
                 std::span<const Array> variables = {});

  std::span<const Binding> bindings() const { return bindings_; }

  /// What the group-memory parameters take together.
  std::uint64_t shared_bytes() const { return shared_bytes_; }

  /// Gives non-contiguous arrays what the kernel wrote to their copies.
  void copy_back() const;

 private:
  struct Copy {
    Array original;
    Array contiguous;
    bool written;
  };

  Binding bind(const Parameter& parameter, const Array& array);
  Binding bind(const Parameter& parameter, const Scalar& number);
  Binding bind(const Parameter& parameter, Argument::Bytes bytes);
  Binding bind(const Parameter& parameter, std::nullptr_t) const;
  Binding bind_group_memory(const Parameter& parameter, const Argument* argument,
                            std::int64_t default_bytes);
  bool is_copied_whole(const Parameter& parameter) const;
  Binding bind_padded(const Parameter& parameter, const void* components);
  Binding temporary(const Parameter& parameter, std::size_t bytes);
  const Array& contiguous_copy(const Array& array, bool written);

  [[noreturn]] void refuse(const Parameter& parameter, std::string_view expected,
                           std::string_view got) const;

  const Signature& signature_;
  const Placement& placement_;
  Arena arena_;
  std::span<Binding> bindings_;
  std::vector<Copy> copies_;
  std::uint64_t shared_bytes_ = 0;
};

}  // namespace crosswarp
