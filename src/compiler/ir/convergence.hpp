#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::ir {

// In `if (done) { simd_sum(x); break; }` the sum is over the lanes that leave in this iteration.
// But its block cannot reach the loop's header, so in a flow graph it is outside the loop, and
// would run once for all who left. This gives such blocks an edge back to the header that is never
// taken. A lock released before a `break` needs the same, or its waiters would spin for ever.
//
// Needs the front end's own code, whose blocks are in source order and whose variables are in
// memory.
void keep_in_their_loops(llvm::Function& function,
                         llvm::function_ref<bool(const llvm::Instruction&)> involves_other_lanes);

}  // namespace crosswarp::ir
