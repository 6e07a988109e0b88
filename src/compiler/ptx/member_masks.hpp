// A card runs each lane on its own, and a warp instruction must name the lanes that take part. They
// are those that reach it by the kernel's structure, which `activemask` does not give: lanes that
// have parted may still be apart. So they are found by votes, wherever lanes may part or meet.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

struct WarpCall {
  llvm::CallInst* call;
  llvm::Value* members;
};

/// Returns each warp operation with its members. Needs what `Divergence` needs, and leaves values
/// in private memory.
std::vector<WarpCall> find_members(llvm::Function& entry, const Variant& variant);

/// The barriers that a whole block reaches, or none of it. PTX has a faster kind for them.
/// Needs the same.
std::vector<llvm::CallInst*> find_aligned_barriers(llvm::Function& entry, const Variant& variant);

}  // namespace crosswarp::ptx
