#pragma once

#include "compiler/cpu/target.hpp"

namespace crosswarp::cpu {

// Replaces a thread's function by a warp's, which runs `width` lanes as vectors.
// Uniform branches stay branches. Divergent ones run each side that has a lane, under a mask.
// Barriers and yields remain as calls. Needs lowered operations, split addresses and LCSSA form.
llvm::Function& widen(llvm::Function& thread, unsigned width, const VectorUnit& unit);

}  // namespace crosswarp::cpu
