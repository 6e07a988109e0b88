#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Leaves only scalar operations that widen well, and gives the function one return.
// Refuses what is left that cannot be widened.
void lower_operations(llvm::Function& thread);

}  // namespace crosswarp::cpu
