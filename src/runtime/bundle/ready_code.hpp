#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/cpu_abi.hpp"
#include "core/ptx_abi.hpp"

namespace crosswarp {

/// What a bundle has of one kernel for one kind of device. Other modules have none.
template <class Variant, class Image>
struct ReadyImages {
  /// The first, and so the fastest, whose variant `serves` accepts.
  template <class Serves>
  const std::pair<Variant, Image>* find(const Serves& serves) const {
    for (const std::pair<Variant, Image>& entry : entries) {
      if (serves(entry.first)) return &entry;
    }
    return nullptr;
  }

  std::vector<std::pair<Variant, Image>> entries;
  std::string gap;  ///< Why the compiler is needed if none serves, for `compiler`.
};

struct ReadyCode {
  ReadyImages<cpu::Variant, cpu::Image> cpu;
  ReadyImages<ptx::Variant, ptx::Image> ptx;
};

/// A kernel's code, then that of each of its descendants.
using ReadyFamily = std::vector<ReadyCode>;

}  // namespace crosswarp
