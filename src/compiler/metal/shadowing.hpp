#pragma once

#include <vector>

#include "compiler/metal/declarations.hpp"

namespace crosswarp::metal {

/// Lets the source declare a name that is one of our library's templates, such as `void_t`.
///
/// Apple's library has fewer type traits than ours, so sources define their own, and `decay` is a
/// fine name for a constant. Such a name gets an identifier from `spare_words`: spelled the same,
/// but a different name to Clang. The declarations must be views of `tokens`.
void shadow_library_templates(std::vector<Token>& tokens,
                              const std::vector<Declaration>& declarations,
                              llvm::function_ref<bool(const Token&)> is_library_template,
                              clang::IdentifierTable& spare_words);

}  // namespace crosswarp::metal
