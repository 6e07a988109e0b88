// Finds a file's kernels, and what they may need, from its tokens alone.
#pragma once

#include <string>
#include <vector>

#include "compiler/cuda/outline.hpp"

namespace clang {
class SourceManager;
}

namespace crosswarp::cuda {

struct Declaration : Piece {
  enum class Kind : std::uint8_t { other, kernel, kernel_template };

  explicit Declaration(Piece piece) : Piece(std::move(piece)), outline(tokens) {}

  Outline outline;
  Kind kind = Kind::other;
  std::string name;  ///< What the host calls the kernel. Overloads have their parameters' types.
  std::string
      implied_qualifiers;  ///< Attributes that nvcc carries over from an earlier declaration.
  bool is_lowered = false;
  bool is_parsed = false;
};

/// Every token is in exactly one of the results. Throws a CompileError for unpaired brackets, with
/// which no declaration has a clear end.
std::vector<Declaration> split_declarations(TokenSpan tokens, const clang::SourceManager& sources);

/// Sets `is_parsed` for all but the functions that nothing parsed mentions.
void choose_what_to_parse(std::vector<Declaration>& declarations);

}  // namespace crosswarp::cuda
