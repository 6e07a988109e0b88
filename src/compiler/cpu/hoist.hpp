#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::cpu {

// Moves the launch's sizes and limits, and the scalars computed from them, out of the driver's
// loops. LLVM's own pass would hoist vectors too, which would then be spilled.
void hoist_launch_constants(llvm::Function& entry);

void mark_loop_over_warps(llvm::Instruction& latch);

/// Computes scalars that are the same for all warps before such loops, unless they are seldom
/// needed.
void hoist_group_constants(llvm::Function& entry);

}  // namespace crosswarp::cpu
