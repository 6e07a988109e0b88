#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// Fully unrolls the innermost loops that are short, or whose unrolling makes a private array's
// indices or a shuffle's lanes constant; and longer or outer loops over a few private indices or
// pointers. `#pragma unroll` is not obeyed: on a CPU each instruction
// becomes several, and long unrolled code compiles slowly and runs no faster.
// Needs simplified loops in LCSSA form. Returns whether it unrolled any.
bool unroll_small_loops(llvm::Function& function);

// Partly unrolls the counted loops in which a thread walks through consecutive elements, so that
// several of them can be moved at once, and those that carry many values. It needs the same form.
void unroll_sequential_loops(llvm::Function& function);

// The same where the count is not known, and each thread has a row of its own. A second loop takes
// the last few turns. Needs positions that are computed from the lane.
void unroll_own_walks(llvm::Function& function);

}  // namespace crosswarp::ir
