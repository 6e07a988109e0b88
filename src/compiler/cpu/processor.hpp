#pragma once

#include <optional>
#include <string>

#include "compiler/cpu/target.hpp"

namespace crosswarp::cpu {

/// A CPU, in LLVM's terms.
struct Processor {
  std::string triple;
  std::string name;
  std::string features;
  std::optional<VectorUnit> vectors{};  ///< What the widener is told, if not the truth.
  bool keeps_frame_pointer = false;
};

/// The CPU to compile for, with its part of LLVM set up. The tests replace this function.
Processor chosen_processor();

}  // namespace crosswarp::cpu
