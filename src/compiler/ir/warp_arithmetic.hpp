// The operations that reductions and scans apply, on scalars or vectors.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ir {

llvm::Constant* identity(WarpOp operation, llvm::Type* type);
llvm::Value* combine(llvm::IRBuilderBase& builder, WarpOp operation, llvm::Value* a,
                     llvm::Value* b);

}  // namespace crosswarp::ir
