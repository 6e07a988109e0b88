// From Clang's syntax tree to kernel IR.
#pragma once

#include "compiler/cuda/omissions.hpp"

namespace crosswarp::cuda {

/// Lowers a kernel that `prepare_kernel_code` has passed. Throws a CompileError if it is refused.
LoweredKernel lower_kernel(ClangRun& clang, clang::FunctionDecl& kernel, const std::string& name);

/// The variables at namespace scope that the host can reach.
std::vector<Variable> list_variables(ClangRun& clang, const Omissions& omissions);

}  // namespace crosswarp::cuda
