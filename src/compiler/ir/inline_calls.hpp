#pragma once

#include "compiler/ir/passes.hpp"

namespace crosswarp::ir {

// Inlines every call, callees first, tidying each function once so that its copies are small.
// Refuses recursion, calls through pointers, functions with no body, and runaway growth.
void inline_calls(llvm::Function& kernel, Passes& passes);

}  // namespace crosswarp::ir
