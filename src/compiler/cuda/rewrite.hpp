#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>
#include <string>

#include "compiler/cuda/declarations.hpp"

namespace crosswarp::cuda {

/// The text that takes the place of some tokens.
struct Edit {
  std::size_t count = 0;
  std::string text{};
};

/// By the index of the first token. An edit within another has no effect.
using Edits = std::map<std::size_t, Edit>;

/// Clang allows a `__shared__` variable no constructor. So it sees a `__device__` one with this
/// annotation, which `prepare_kernel_code` turns back.
inline constexpr const char* shared_annotation = "shared";

/// Writes one of the declarations in `file` as Clang is to see it: with `edits`, and with those
/// that make Clang accept what nvcc does.
void write_declaration(TokenSpan file, const Declaration& declaration, const Edits& edits,
                       TokenWriter& out);

/// Makes these names, where the user has written them, different ones from the library's.
void separate_names(const llvm::StringSet<>& names, const clang::SourceManager& sources,
                    TokenWriter& out);

}  // namespace crosswarp::cuda
