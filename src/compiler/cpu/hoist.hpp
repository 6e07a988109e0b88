#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Moves the launch's sizes and limits, and the scalars computed from them, out of the driver's
// loops. LLVM's own pass would hoist vectors too, which would then be spilled.
void hoist_launch_constants(llvm::Function& entry);

}  // namespace crosswarp::cpu
