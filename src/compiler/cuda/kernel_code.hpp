#pragma once

#include "compiler/cuda/omissions.hpp"

namespace clang {
class Decl;
class VarDecl;
}  // namespace clang

namespace crosswarp::cuda {

/// Goes over all the code that a kernel or variable can reach, before Clang generates any of it.
/// It restores `__shared__` variables, and leaves them unconstructed.
///
/// Returns the first failure that it meets among the `omissions`, or null. Throws a CompileError
/// for what the library marks as refused, and for an initialiser that would have to run.
const Failure* prepare_kernel_code(clang::Decl& root, const Omissions& omissions);

bool is_shared(const clang::VarDecl& variable);

}  // namespace crosswarp::cuda
