// Translates CUDA to Metal by editing the user's own text, as Clang's tree directs:
//
// 1. `ParsedSource` parses the kernels, with the CUDA front end's tolerance of host code.
// 2. `Spaces` infers an address space for each pointer, along each chain of calls.
// 3. `Rewriter` edits each function's words, and `pass_supplies` passes positions and memory down.
//    `Versions` gathers a function's instances into overloads.
// 4. `Selection` keeps what the kernels need, and `print` writes that with its comments and macros.
// 5. Our Metal front end compiles the result, so that a wrong translation is an error.
#pragma once

#include "core/source.hpp"
#include "core/translation.hpp"

namespace crosswarp::translation {

/// As `Compiler::translate`.
Translation translate(const Source& source, const TranslationRequest& request);

}  // namespace crosswarp::translation
