#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

// Kernels test each of a thread's few elements against the array's end, or clamp their indices,
// and all but the warps at the edges pass every test. This gives a run of such tests a second,
// straight version for those interior warps, in which the accesses are neighbours again. Returns
// whether it found any. Needs lowered operations and LCSSA form, and leaves neither loops nor that
// form tidy.
bool add_interior_paths(llvm::Function& thread, unsigned width);

/// Whether an address is computed from `value`, in a few steps.
bool is_index(const llvm::Value& value);

void branch_by_interior_test(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> conditions,
                             llvm::BasicBlock* interior, llvm::BasicBlock* edge);

/// A call that chooses the version. It is true only if its conditions hold in every lane.
bool is_interior_test(const llvm::Value& value);

/// Whether `block` starts the version for the other warps.
bool starts_edge_path(const llvm::BasicBlock& block);

}  // namespace crosswarp::cpu
