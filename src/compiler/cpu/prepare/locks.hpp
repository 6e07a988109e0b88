#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Moves what a lock protects into the loop that takes it. After `while (atomicCAS(lock, 0, 1)) {}`
// the lane that won would wait for its warp's other lanes, which spin until it releases the lock.
// An edge that is never taken, from the release back to the loop, lets it run on first.
void keep_critical_sections_in_their_loops(llvm::Function& kernel);

}  // namespace crosswarp::cpu
