// The text around the words: spaces, comments and directives, with the user's includes in place.
#pragma once

#include <vector>

#include "compiler/translate/text/words.hpp"

namespace crosswarp::translation {

/// A comment or a directive.
struct Aside {
  enum class Kind : std::uint8_t { comment, heading, macro, pragma };

  Kind kind = Kind::comment;
  llvm::StringRef space;  ///< Before it.
  llvm::StringRef text;
  clang::SourceLocation start;
  llvm::StringRef macro{};  ///< That it defines or undefines, or that a comment is about.
};

/// One word of a file, or one use of a macro with all the words that it gives.
struct Item {
  std::vector<Aside> asides;  ///< Before it.
  llvm::StringRef space;
  llvm::StringRef text;
  clang::SourceLocation start;
  Span words;
  bool is_macro = false;
  llvm::StringRef remark{};  ///< The comment that ends its line, with the space before that.
};

/// Conditional directives are gone, with the code that they rule out. A file's `heading` is the
/// comments at its top.
std::vector<Item> lay_out(const Words& words, const clang::Preprocessor& preprocessor,
                          const std::vector<clang::SourceRange>& skipped);

}  // namespace crosswarp::translation
