#pragma once

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace crosswarp::cpu {

struct Yields {
  bool for_waiting = false;
  bool for_streaming = false;
};

// A warp would otherwise run alone from one barrier to the next. This lets the others run:
//  - in a loop that waits on memory, which another warp may be about to change;
//  - in a grid-stride loop, so that neighbouring warps stream through memory together;
//  - between reading group memory and overwriting it. Shipped kernels omit that barrier, and
//    get away with it on a GPU, whose warps advance side by side.
Yields insert_yields(llvm::Function& kernel);

/// A barrier or a yield.
bool is_stop(const llvm::Instruction& instruction);

/// Whether one array of group memory may be both read and written between two barriers, or
/// lanes write to volatile memory.
bool may_rely_on_lockstep(llvm::Function& kernel);

/// For a warp that has nobody to wait for. Its barriers still order its own accesses.
void remove_stops(llvm::Function& kernel);

}  // namespace crosswarp::cpu
