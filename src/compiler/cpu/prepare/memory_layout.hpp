#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

/// Moves the group arrays into the context's group memory. Returns its size.
std::uint64_t place_group_arrays(llvm::Function& thread);

// Moves the private arrays into the context's private memory, and returns its size for a warp.
// The lanes' copies of an element are neighbours where possible, so that `a[i]` is one vector
// access when all lanes agree on i. Needs split addresses.
std::uint64_t place_private_arrays(llvm::Function& thread, unsigned width);

}  // namespace crosswarp::cpu
