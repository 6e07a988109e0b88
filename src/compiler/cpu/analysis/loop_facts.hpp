#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <string>

namespace crosswarp::cpu {

/// An innermost loop that counts to a small constant, or through a mask. It needs no watching.
bool is_short(const llvm::Loop& loop);

/// The user's "file:line:column" that names the loop.
std::string location_of(const llvm::Loop& loop);

}  // namespace crosswarp::cpu
