#pragma once

#include <optional>

#include "core/kernel_signature.hpp"
#include "runtime/launch/launch.hpp"

namespace crosswarp {

/// The parameter whose array has `address` in it, or else within `slack` bytes of it.
std::optional<std::size_t> buffer_near(const Signature& signature,
                                       std::span<const Binding> bindings, std::uint64_t address,
                                       bool for_writing, std::uint64_t slack);

}  // namespace crosswarp
