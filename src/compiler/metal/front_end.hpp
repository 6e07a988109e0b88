// The Metal front end. Clang preprocesses the source, `split_declarations` finds its kernels,
// `Rewriter` turns the wanted ones and the code around them into C++, and Clang compiles that.
#pragma once

#include <string>

#include "core/source.hpp"

namespace crosswarp::metal {

/// As `Compiler::lower`.
FrontEndResult lower(const Source& source, const std::string& wanted);

/// The standard headers, parsed, in the form that `lower` expects among the embedded files.
std::string precompile_standard_headers(MathMode mode);

}  // namespace crosswarp::metal
