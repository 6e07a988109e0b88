// What the entry functions of kernel IR have in common.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "crosswarp/parameter.hpp"

namespace crosswarp::front {

/// Adds an entry function for `kernel`, and puts `builder` in it. A module's first is `cw.kernel`.
llvm::Function& start_entry_point(llvm::Function& kernel, llvm::ArrayRef<llvm::Type*> types,
                                  llvm::IRBuilder<>& builder);

/// Tells LLVM what every launch promises of the argument.
void describe_argument(llvm::Argument& argument, const Parameter& parameter, bool is_constant);

/// The functions and variables that `root` uses, at any depth. It is among them only if it is used.
std::vector<llvm::GlobalObject*> used_by(llvm::Function& root);

}  // namespace crosswarp::front
