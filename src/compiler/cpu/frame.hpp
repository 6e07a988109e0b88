#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

#include "compiler/cpu/analysis/stages.hpp"

namespace crosswarp::cpu {

using Blocks = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

// Makes no value live into the blocks where a warp resumes. One that is cheap is recomputed, and
// the others are kept in the warp's frame. Returns the frame's size.
std::uint64_t keep_live_values(llvm::Function& warp, const Blocks& resumes);

/// The same for what differs between warps and is needed in a later stage.
std::uint64_t keep_between_stages(llvm::Function& warp, Stages& stages);

}  // namespace crosswarp::cpu
