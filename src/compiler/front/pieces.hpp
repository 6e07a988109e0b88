// Cuts a file into its declarations, by its tokens alone.
#pragma once

#include <string>
#include <vector>

#include "compiler/front/tokens.hpp"

namespace crosswarp::front {

/// A declaration at namespace scope, or the tokens that open or close a namespace.
struct Piece {
  TokenSpan tokens;
  std::string scope{};  ///< "outer::inner::", or empty.
  bool is_scope_edge = false;

  clang::SourceLocation start() const { return tokens.front().getLocation(); }

  /// The tokens outside all brackets, up to a function's body. Groups give their opening bracket.
  std::vector<std::size_t> head() const;
};

/// The index after the declaration that begins at `start`.
std::size_t after_declaration(TokenSpan tokens, std::size_t start);

/// Every token is in exactly one of the results.
std::vector<Piece> split_file(TokenSpan tokens);

}  // namespace crosswarp::front
