#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/lowered_kernel.hpp"

namespace llvm {
class Function;
class GlobalVariable;
}  // namespace llvm

namespace crosswarp::metal {

/// A parameter or program-scope variable that holds a position.
struct PositionVariable {
  std::string attribute;
  unsigned components = 1;
  unsigned component_bits = 32;
};

/// Where one parameter of the user's function gets its value.
struct Input {
  enum class From : std::uint8_t { caller, position, nowhere };
  From from = From::caller;
  bool is_constant = false;  ///< It points into the `constant` address space.
  PositionVariable position{};
};

struct KernelInterface {
  Signature signature;
  std::vector<Input> inputs;  ///< Those from the caller are the signature's parameters, in order.
};

/// Adds the kernel IR's entry function, which computes the positions and calls `kernel`.
llvm::Function& add_entry_point(llvm::Function& kernel, const KernelInterface& interface);

/// Gives each function that reads `variable` a copy of its own.
void localise_position(llvm::GlobalVariable& variable, const PositionVariable& position);

}  // namespace crosswarp::metal
