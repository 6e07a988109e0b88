// Calls of the runtime, through the `Host` of cpu_abi.hpp.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// One message for each active lane, in order. If the host refuses any, all lanes are told so.
void widen_send(Lanes& lanes, llvm::CallInst& call);

void widen_check(Lanes& lanes, llvm::CallInst& call);

/// Counts a turn of a loop. Now and then the runtime hears of it, and may end the warp.
void count_turn(Lanes& lanes, const llvm::Function& thread, std::uint32_t loop);

/// The start and size of the launch's buffer that `address`, an integer, is in or close to.
Values buffer_near(Lanes& lanes, const llvm::Function& thread, llvm::Value* address,
                   bool for_writing);

}  // namespace crosswarp::cpu
