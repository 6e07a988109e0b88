// Strict mode refuses what our front end accepts and version 4.0 of the Metal Shading Language
// does not. As on a Mac, a fault anywhere in the file fails all its kernels.
#pragma once

#include <vector>

#include "compiler/metal/declarations.hpp"
#include "core/lowered_kernel.hpp"

namespace crosswarp::metal::strict {

// Each throws a CompileError.

/// What shows before parsing: keywords, names and includes.
void check_words(const ClangRun& clang, TokenSpan tokens);

/// All that was parsed, with the templates that it instantiates.
void check_syntax_tree(const ClangRun& clang, TokenSpan tokens,
                       const std::vector<Declaration>& declarations);

/// What a Mac refuses when it makes the kernel's pipeline.
void check_limits(const ClangRun& clang, const Declaration& entry, const LoweredKernel& kernel);

}  // namespace crosswarp::metal::strict
