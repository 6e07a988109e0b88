// In a loop such as `for (i = tid; i < n; i += 4096)`, a warp that ran alone would take a few
// lines from every page, which no prefetcher follows. A stop in each turn has the group's warps
// go through memory together.
#pragma once

#include "compiler/cpu/analysis/shape_analysis.hpp"

namespace crosswarp::cpu {

/// Whether a thread's loop is of that kind, and has enough work in a turn to pay for a stop.
bool takes_long_strides(const llvm::Loop& loop, const ShapeAnalysis& analysis);

/// For the branch that ends such a loop's turn in the warp's code.
void mark_long_stride(llvm::Instruction& latch);

/// Adds those stops to a kernel that has others.
void keep_warps_abreast(llvm::Function& warp);

}  // namespace crosswarp::cpu
