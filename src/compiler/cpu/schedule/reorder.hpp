#pragma once

namespace llvm {
class Pass;
}

namespace crosswarp::cpu {

// A warp's value fills several registers, so code in its written order holds several times what
// one thread does, and spills. LLVM's scheduler mends little of that. This pass reorders each long
// block of machine code, still in SSA form, for fewer spills.
llvm::Pass* create_reordering_pass();

}  // namespace crosswarp::cpu
