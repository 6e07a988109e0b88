#pragma once

#include "compiler/cpu/thread_function.hpp"

namespace crosswarp::cpu {

/// Of the globals that hold a whole warp's copies of a private array.
inline constexpr unsigned private_space = 5;

inline bool is_private_array(const llvm::Value* object) {
  return object->getType()->getPointerAddressSpace() == private_space;
}

// Replaces each private array by one global for all lanes. The lanes' copies of an element are
// neighbours where possible, so that `a[i]` is one vector access when all lanes agree on i.
// Needs split addresses.
void merge_private_arrays(llvm::Function& thread, unsigned width);

/// Moves the globals of one address space into the context's `memory`. Returns its size.
std::uint64_t place_arrays(llvm::Function& warp, unsigned space, Context memory);

}  // namespace crosswarp::cpu
