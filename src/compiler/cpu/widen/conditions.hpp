#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// The mask of a varying condition, where scalars alone can give it. Otherwise null.
llvm::Value* bits_of(Lanes& lanes, llvm::Instruction& condition);

}  // namespace crosswarp::cpu
