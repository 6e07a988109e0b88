// What a value grows by, as a scalar of 64 bits. It is only a guess, and null if there is none.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// From one turn to the next.
llvm::Value* step_in_loop(Lanes& lanes, llvm::Value* value, const llvm::Loop& loop);

/// For each step of a group's coordinate.
llvm::Value* step_with(Lanes& lanes, llvm::Value* value, const llvm::Argument& counter);

bool is_zero(const llvm::Value* step);

}  // namespace crosswarp::cpu
