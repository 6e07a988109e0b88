// Translates the words that need no tree: types, qualifiers, literals and the library's macros.
#pragma once

#include <string>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// Throws a CompileError for a word that Metal has nothing for.
std::string spell(Context& context, unsigned word);

/// Whether Metal or a helper has each of the names there, and none of the words is `double`.
bool has_spelling(const Context& context, Span span);

/// Replaces the marks that stand for words and for `packed_`.
std::string resolve_marks(Context& context, llvm::StringRef text);

}  // namespace crosswarp::translation
