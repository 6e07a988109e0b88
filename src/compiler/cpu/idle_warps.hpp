#pragma once

#include "compiler/cpu/analysis/stages.hpp"

namespace crosswarp::cpu {

// Ends each stage's loop at the first warp that has nothing to do, if the later ones are sure to
// have nothing either: as under `if (tid < stride)` or `if (tid == 0)`.
void skip_idle_warps(llvm::Function& warp, llvm::ArrayRef<Stage> stages, unsigned warps);

}  // namespace crosswarp::cpu
