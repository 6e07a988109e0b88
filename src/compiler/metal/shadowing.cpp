#include "compiler/metal/shadowing.hpp"

#include <llvm/ADT/DenseMap.h>

namespace crosswarp::metal {
namespace {

struct Shadow {
  const Token* declared;
  bool is_in_metal;
};

// A template's name with no arguments after it, and no scope before it, is being declared.
void find_shadows(const Declaration& declaration,
                  llvm::function_ref<bool(const Token&)> is_library_template,
                  llvm::DenseMap<const clang::IdentifierInfo*, Shadow>& shadows) {
  const TokenSpan tokens = declaration.tokens;
  int angle_depth = 0;
  for (const std::size_t at : declaration.head()) {
    const Token& token = tokens[at];
    angle_depth += angle_depth_change(token);
    if (angle_depth != 0) continue;
    if (token.is(tok::equal)) return;
    if (token.is(tok::identifier) && token_at(tokens, at - 1).isNot(tok::coloncolon) &&
        token_at(tokens, at + 1).isNot(tok::less) && is_library_template(token)) {
      shadows.try_emplace(token.getIdentifierInfo(),
                          Shadow{&token, declaration.scope == "metal::"});
    }
  }
}

}  // namespace

void shadow_library_templates(std::vector<Token>& tokens,
                              const std::vector<Declaration>& declarations,
                              llvm::function_ref<bool(const Token&)> is_library_template,
                              clang::IdentifierTable& spare_words) {
  llvm::DenseMap<const clang::IdentifierInfo*, Shadow> shadows;
  for (const Declaration& declaration : declarations) {
    if (declaration.kind == DeclarationKind::other &&
        (declaration.scope.empty() || declaration.scope == "metal::")) {
      find_shadows(declaration, is_library_template, shadows);
    }
  }
  for (std::size_t at = 0; at < tokens.size() && !shadows.empty(); ++at) {
    Token& token = tokens[at];
    if (token.isNot(tok::identifier)) continue;
    const auto found = shadows.find(token.getIdentifierInfo());
    if (found == shadows.end()) continue;
    const auto [declared, is_in_metal] = found->second;
    const bool names_ours = (&token < declared && token_at(tokens, at + 1).is(tok::less)) ||
                            (!is_in_metal && token_at(tokens, at - 1).is(tok::coloncolon) &&
                             word_of(token_at(tokens, at - 2)) == "metal");
    if (!names_ours) token.setIdentifierInfo(&spare_words.get(word_of(token)));
  }
}

}  // namespace crosswarp::metal
