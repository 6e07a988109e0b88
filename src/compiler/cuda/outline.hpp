// What a declaration's tokens show of it, even where its names are unknown.
#pragma once

#include <vector>

#include "compiler/front/pieces.hpp"

namespace crosswarp::cuda {

using namespace front;

/// The length of `__attribute__((word))`, which is what `__global__` and the like stand for.
inline constexpr std::size_t qualifier_tokens = 6;

bool is_qualifier_at(TokenSpan tokens, std::size_t at, llvm::StringRef word);

struct Outline {
  enum class Kind : std::uint8_t { other, function, record };

  explicit Outline(TokenSpan declaration);

  bool has_body() const { return body < tokens.size(); }
  bool has_qualifier(llvm::StringRef word) const;
  bool has_keyword(tok::TokenKind keyword) const;

  /// The index after any `template <...>` and `extern "C"`.
  std::size_t specifiers() const;

  /// A class's member declarations.
  std::vector<TokenSpan> members() const;

  /// The names that it introduces. There may be too many.
  std::vector<llvm::StringRef> names() const;

  TokenSpan tokens;
  Kind kind = Kind::other;
  TokenSpan name{};        ///< With any qualifiers and template arguments.
  llvm::StringRef word{};  ///< The name's own identifier, or "operator".
  TokenSpan parameters{};  ///< With their parentheses.
  std::size_t body;        ///< Where the body starts, with any initialisers or base classes.

 private:
  void set_name(std::size_t word_at, std::size_t end);
  void set_function(std::size_t word_at, std::size_t parameters_at);
};

}  // namespace crosswarp::cuda
