#pragma once

#include "compiler/cpu/widen/guards.hpp"
#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// Marks the atomics on `object`, which one worker owns, to become plain operations.
void make_atomics_plain(llvm::Value& object);

/// Widens a read-modify-write or a compare-exchange, whose value is then the old contents.
void widen_atomic(Lanes& lanes, Guards& guards, llvm::Instruction& atomic);

}  // namespace crosswarp::cpu
