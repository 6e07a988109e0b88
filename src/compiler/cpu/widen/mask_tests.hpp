#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/cpu/target.hpp"
#include "compiler/ir/passes.hpp"

namespace crosswarp::cpu {

/// The mask of the first `count` lanes. The count is an i64, which may be negative or too large.
llvm::Value* first_lanes(llvm::IRBuilderBase& builder, llvm::Value* count);

// Most masks are only tested for being full or empty. This finds that from such a count, or from
// the greatest of the lanes that were compared, and computes a mask just where it is still used.
void simplify_mask_tests(llvm::Function& warp, unsigned width, const VectorUnit& unit,
                         ir::Passes& passes);

}  // namespace crosswarp::cpu
