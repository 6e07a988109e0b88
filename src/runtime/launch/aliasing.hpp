// Which of a launch's arguments share memory.
#pragma once

#include <algorithm>
#include <span>

#include "runtime/launch/launch.hpp"

namespace crosswarp {

inline bool overlap(const Binding& a, const Binding& b) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data);
  return a_start - a.extent.before < b_start + b.extent.after &&
         b_start - b.extent.before < a_start + a.extent.after;
}

/// Whether no parameter that is only read overlaps one that is written.
inline bool has_constant_inputs(std::span<const Parameter> parameters,
                                std::span<const Binding> bindings) {
  for (std::size_t output = 0; output < bindings.size(); ++output) {
    if (!parameters[output].written) continue;
    for (std::size_t input = 0; input < bindings.size(); ++input) {
      if (!parameters[input].written && overlap(bindings[input], bindings[output])) return false;
    }
  }
  return true;
}

/// Whether that binding is not null, starts at its data, and overlaps no other.
inline bool stands_alone(std::span<const Binding> bindings, std::size_t index) {
  const Binding& own = bindings[index];
  const auto shares_memory = [&](const Binding& other) {
    return &other != &own && overlap(own, other);
  };
  return own.data != nullptr && own.extent.before == 0 &&
         std::ranges::none_of(bindings, shares_memory);
}

}  // namespace crosswarp
