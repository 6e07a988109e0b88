#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// LLVM silently deletes an access that is sure to miss its private array, as when an off-by-one
// loop is unrolled. This moves each such access to a stand-in array, at an index that only code
// generation knows. Guards and the checker then see it, and the real array can stay in registers.
void keep_stray_accesses(llvm::Function& function);

}  // namespace crosswarp::ir
