// Reading and writing preprocessed tokens.
#pragma once

#include <clang/Basic/IdentifierTable.h>
#include <clang/Lex/Token.h>
#include <llvm/Support/StringSaver.h>

#include <string>
#include <vector>

namespace clang {
class LangOptions;
}

namespace crosswarp::front {

using clang::Token;
using TokenSpan = llvm::ArrayRef<Token>;
namespace tok = clang::tok;

/// The text of an identifier or keyword; empty for any other token.
inline llvm::StringRef word_of(const Token& token) {
  if (token.isAnnotation() || token.is(tok::eof)) return {};
  const clang::IdentifierInfo* word = token.getIdentifierInfo();
  return word ? word->getName() : llvm::StringRef();
}

/// The token at `index`, or an end-of-file token if there is none.
const Token& token_at(TokenSpan tokens, std::size_t index);

/// The index after the bracketed group that opens at `index`, or after that token if it opens none.
std::size_t after_group(TokenSpan tokens, std::size_t index);

/// How many lists of template arguments the token opens, or closes if negative.
inline int angle_depth_change(const Token& token) {
  return token.is(tok::less) - token.is(tok::greater) - 2 * token.is(tok::greatergreater) -
         3 * token.is(tok::greatergreatergreater);
}

/// The tokens as source text, spaced as in "scale<unsigned int, 4>".
std::string text_of(TokenSpan tokens);

/// One item of a `[[...]]` list.
struct Attribute {
  TokenSpan tokens;
  llvm::StringRef name;
  TokenSpan arguments;  ///< Without the parentheses.
};

bool starts_attributes(TokenSpan tokens, std::size_t index);
std::vector<Attribute> attributes_at(TokenSpan tokens, std::size_t index);

/// Builds the stream that Clang parses. It owns the text of the literals that it makes.
class TokenWriter {
 public:
  TokenWriter(clang::IdentifierTable& words, const clang::LangOptions& language)
      : words_(words), language_(language) {}

  void write(const Token& token) { tokens.push_back(token); }

  /// Writes the tokens of `text`, all as if they stood at `where`.
  void write(llvm::StringRef text, clang::SourceLocation where);

  /// Writes a keyword of another language, which then is one in this language too.
  void write_keyword(tok::TokenKind kind, clang::SourceLocation where);

  /// Writes the tokens of a buffer that ends in a zero byte and begins at `start`.
  void write_buffer(llvm::StringRef buffer, clang::SourceLocation start);

  std::vector<Token> tokens;

  /// Words that are distinct from Clang's own. `write` prefers them, for text.
  clang::IdentifierTable spare_words;

 private:
  clang::IdentifierTable& words_;
  const clang::LangOptions& language_;
  llvm::BumpPtrAllocator memory_;
};

}  // namespace crosswarp::front
