// The CUDA front end. Clang preprocesses the source, `split_declarations` finds its kernels, and
// Clang compiles those that are wanted, with what they mention. Whatever fails is left out and the
// rest compiled again, so that host code cannot stop a kernel, and no code comes from a broken
// tree.
#pragma once

#include <string>

#include "core/source.hpp"

namespace crosswarp::cuda {

/// As `Compiler::lower`.
FrontEndResult lower(const Source& source, const std::string& wanted);

/// The prelude, parsed, in the form that `lower` expects among the embedded files.
std::string precompile_standard_headers(MathMode mode);

}  // namespace crosswarp::cuda
