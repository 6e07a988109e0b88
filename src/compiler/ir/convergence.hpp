// A flow graph forgets where code was written, and a warp that follows the graph alone may run it
// too late. These passes add edges that are never taken, to hold such code in its place.
//
// The two passes need the front end's own code, whose blocks are in source order and whose
// variables are in memory.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::ir {

using InstructionTest = llvm::function_ref<bool(const llvm::Instruction&)>;

/// From the end of `from`. Every value that `to` uses must be defined there.
void add_edge_never_taken(llvm::BasicBlock& from, llvm::BasicBlock& to);

// In `if (done) { simd_sum(x); break; }` the sum is over the lanes that leave in this iteration.
// But its block cannot reach the loop's header, so it would run once, for all who left. A lock
// that is released before a `break` is alike: its waiters would spin for ever.
void keep_in_their_loops(llvm::Function& function, InstructionTest involves_other_lanes);

// In `if (idle) { tile[i] = 0; return; } barrier();` the write comes before the barrier, although
// no path leads from one to the other.
void keep_before_barriers(llvm::Function& function, InstructionTest is_barrier,
                          InstructionTest writes_shared_memory);

/// Whether other lanes could tell if one ran it sooner or later than they do, with no race.
bool needs_lanes_in_step(llvm::Instruction* instruction);

}  // namespace crosswarp::ir
