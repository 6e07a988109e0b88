#pragma once

#include "compiler/ir/passes.hpp"
#include "compiler/ptx/parameters.hpp"

namespace crosswarp::ptx {

// Keeps each access within the array that its pointer came from, or within one of those that it may
// have come from, and aligned. Any other is skipped, reads zero, and is counted in its site's
// `Stray`. An address that was read from device memory may be in any of the launch's buffers.
//
// It needs line information, and must run before any pass that moves a read out of its branch.
std::vector<CheckSite> insert_guards(llvm::Function& kernel, ir::Passes& passes);

/// Makes the guards read their `GuardWords` and extents from the parameter block.
void bind_guard_words(llvm::Function& kernel, const BlockReader& reader);

}  // namespace crosswarp::ptx
