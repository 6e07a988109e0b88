// Loops count their turns, and call the runtime now and then, which may stop the launch.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// At the start of each turn of the loop that has this number.
void count_turn(Lanes& lanes, const llvm::Function& thread, std::uint32_t loop);

/// Whether it is the store of that count, or the branch whose first side is the usual one.
bool counts_turns(const llvm::Instruction& instruction);

/// Adds the returns for a launch that is stopped. Any earlier, they would seem to skip barriers.
void add_early_ends(llvm::Function& warp);

/// A count in memory would make each short turn wait for the one before.
void keep_turns_in_a_register(llvm::Function& entry, llvm::Value* header);

}  // namespace crosswarp::cpu
