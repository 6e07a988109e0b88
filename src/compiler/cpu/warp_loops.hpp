#pragma once

#include <optional>

#include "compiler/cpu/barriers.hpp"

namespace crosswarp::cpu {

// Where all of a group's warps take the same way from barrier to barrier, they need no states. This
// puts each stage in a loop over the warps, and leaves the kernel's own loops round those, with one
// counter for the whole group. Gives nothing for any other kernel.
std::optional<StateMachine> loop_over_warps(llvm::Function& warp, unsigned warps,
                                            std::uint64_t private_bytes);

}  // namespace crosswarp::cpu
