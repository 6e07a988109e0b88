#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Turns the variables that are only loaded and stored into values. The widener's are many and
// short-lived, and `mem2reg` would look through all the later code for each.
void promote_variables(llvm::Function& warp);

}  // namespace crosswarp::cpu
