// What nvcc accepts, though Clang calls it an error.
#pragma once

#include <optional>

#include "compiler/cuda/rewrite.hpp"
#include "compiler/front/diagnostics.hpp"

namespace crosswarp::cuda {

/// The token that holds or precedes a place; none for a place in the precompiled headers.
std::optional<std::size_t> index_of(clang::SourceLocation where, TokenSpan file,
                                    const clang::SourceManager& sources);

/// Whether Clang, having complained, made the right code.
bool is_harmless(const Problem& problem);

/// The edit with which Clang will take the code as nvcc does.
std::optional<Edits::value_type> remedy_for(const Problem& problem, TokenSpan file,
                                            const clang::SourceManager& sources);

}  // namespace crosswarp::cuda
