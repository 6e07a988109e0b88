// How many threads run as one warp. A kernel that cannot tell takes what suits the CPU.
#pragma once

#include "compiler/cpu/target.hpp"

namespace crosswarp::cpu {

/// Whether a kernel can tell where its warps end: by warp operations, or through group memory.
bool has_warp_bounds(llvm::Function& kernel);

/// Fewer lanes for a loop that carries many values, so that they stay in registers.
unsigned choose_width(llvm::Function& kernel, const VectorUnit& unit);

// Whether a prepared thread's code is quicker one thread at a time: its loops have each lane walk
// through its own part of an array, for its own number of turns, and compute little.
bool is_quicker_unwidened(llvm::Function& thread, unsigned width);

// Whether it is long and its lanes keep parting, as in clipping polygons. Vectors would gain
// little, and take ten times as long to compile.
bool is_too_divergent_to_widen(llvm::Function& thread, unsigned width);

}  // namespace crosswarp::cpu
