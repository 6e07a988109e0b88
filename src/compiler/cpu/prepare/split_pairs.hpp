#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// A compare-exchange or an overflow check gives a pair, which LLVM may send whole through phis and
// selects. This takes each pair apart where it is made, and sends its fields instead.
void split_pairs(llvm::Function& thread);

}  // namespace crosswarp::cpu
