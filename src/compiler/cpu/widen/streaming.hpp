// A plain store first reads the line that it writes. An output that is too large to stay in the
// cache is better written past it, in whole lines.
#pragma once

#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/patterns.hpp"

namespace crosswarp::cpu {

/// Marks the buffers that are only stored to. The driver must end with a fence if there are any.
bool choose_streamed_outputs(llvm::Function& thread, unsigned width);

/// Whether a whole warp's store can go past the cache; a constant if it never can.
llvm::Value* can_stream(Lanes& lanes, const AccessGroup& group, const Pattern& pattern,
                        llvm::ArrayRef<llvm::Value*> bases);

void stream_pattern(Lanes& lanes, const Pattern& pattern, llvm::ArrayRef<llvm::Value*> bases,
                    llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace crosswarp::cpu
