#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

// An offset of 32 bits would bring an index that is wrong by 4 GiB back into its array. So the
// offset is replaced by one that no array holds if the index is outside [-limit, limit).
//
// This is one operation and not a select, so that it can keep the offset's shape: lanes whose
// indices have a shape are close together, and their leader decides for them.
llvm::Value* create_far_test(llvm::IRBuilderBase& builder, llvm::Value* offset, llvm::Value* index,
                             std::uint64_t limit);

bool is_far_test(const llvm::Value& value);

/// The plain code for one, over scalars or vectors.
llvm::Value* expand_far_test(llvm::IRBuilderBase& builder, const llvm::Instruction& test,
                             llvm::Value* offset, llvm::Value* index);

}  // namespace crosswarp::cpu
