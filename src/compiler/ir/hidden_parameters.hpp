#pragma once

#include "compiler/ir/family.hpp"

namespace crosswarp::ir {

// Gives an inlined kernel a parameter for each thing that the host sizes or owns: CUDA's
// `extern __shared__` memory, the family's variables, and the `Residency` table. Back ends and
// guards then treat these as any other buffer. Returns the function that replaces `kernel`.
llvm::Function& add_hidden_parameters(llvm::Function& kernel, const Family& family,
                                      Signature& signature);

}  // namespace crosswarp::ir
