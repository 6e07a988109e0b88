#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace crosswarp::cpu {

using Blocks = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

// Makes no value live into the blocks where a warp resumes. One that is cheap is recomputed, and
// the others are kept in the warp's frame. Returns the frame's size.
std::uint64_t keep_live_values(llvm::Function& warp, const Blocks& resumes);

}  // namespace crosswarp::cpu
