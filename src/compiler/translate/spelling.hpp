// Translates the words that need no tree: types, qualifiers, literals and the library's macros.
#pragma once

#include <string>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// Throws a CompileError for a word that Metal has nothing for.
std::string spell(Context& context, unsigned word);

/// Replaces the marks that stand for words and for `packed_`.
std::string resolve_marks(Context& context, llvm::StringRef text);

}  // namespace crosswarp::translation
