#pragma once

#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/patterns.hpp"

namespace crosswarp::cpu {

// A GPU hides its waits for memory behind other warps, so kernels read in one burst and compute in
// the next. On a CPU the two would never overlap. This asks for what a vector move of device memory
// will touch in its loop's next turn, or in the next group.
void fetch_ahead(Lanes& lanes, const AccessGroup& group, const Pattern& pattern,
                 llvm::ArrayRef<llvm::Value*> bases);

}  // namespace crosswarp::cpu
