#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

/// Calls a function without effects, which stands for code that a later step writes.
llvm::Value* call_marker(llvm::IRBuilderBase& builder, const llvm::Twine& name,
                         llvm::FunctionType* type, llvm::ArrayRef<llvm::Value*> arguments);

/// Whether `value` calls a marker whose name starts so.
bool is_marker(const llvm::Value& value, llvm::StringRef prefix);

}  // namespace crosswarp::cpu
