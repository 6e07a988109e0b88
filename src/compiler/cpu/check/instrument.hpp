#pragma once

#include <vector>

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Makes a thread tell the checker of each access, barrier, fence and launch. It needs lowered
// operations, and runs before addresses are cut to 32 bits, so that the offsets are exact.
// An access that cannot race is tested in place, and reported only if it fails.
std::vector<CheckSite> instrument(llvm::Function& thread, const LoweredKernel& kernel,
                                  const Variant& variant);

}  // namespace crosswarp::cpu
