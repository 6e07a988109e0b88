// The steps from a CUDA source to Clang's tree, for the front end and for the translator.
#pragma once

#include <string>
#include <vector>

#include "compiler/cuda/omissions.hpp"

namespace crosswarp::cuda {

Dialect dialect();

/// Throws a CompileError for the preprocessor's errors.
std::vector<Token> preprocess(ClangRun& clang);

/// Appends the declaration of a pointer to the kernel, if `wanted` has template arguments or
/// parameters. Returns whether it did.
bool add_request(ClangRun& clang, const std::string& wanted, std::vector<Token>& tokens);

/// Parses the declarations that are to be lowered, and what they may need. Returns false if
/// `omissions` has learnt something, and a new run must try again.
bool parse(ClangRun& clang, TokenSpan tokens, std::vector<Declaration>& declarations,
           bool skips_last, Omissions& omissions);

}  // namespace crosswarp::cuda
