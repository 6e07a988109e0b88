// Optimisation of one thread's code. It leaves out the passes that duplicate or thread branches:
// they would change which lanes meet at a warp operation, and they multiply the code to widen.
#pragma once

#include "compiler/ir/passes.hpp"

namespace crosswarp::ir {

bool has_loops(const llvm::Function& function);

/// Moves local variables into registers, unrolling the small loops that prevent it.
void tidy(llvm::Function& function, Passes& passes);

/// Optimises a function that is already tidy.
void simplify(llvm::Function& function, Passes& passes);

/// While this is on, no pass makes a thread read what its source would not: the checker would take
/// such a read for the user's.
void forbid_speculative_reads(llvm::Function& function, bool forbids = true);

}  // namespace crosswarp::ir
