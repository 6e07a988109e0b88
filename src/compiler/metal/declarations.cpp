#include "compiler/metal/declarations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace crosswarp::metal {
namespace {

// A function's name with any template arguments: what stands before its parameters, or before the
// semicolon where a typedef gives its type.
TokenSpan declared_name(const Declaration& declaration) {
  const TokenSpan tokens = declaration.tokens;
  std::vector<std::size_t> head = declaration.head();
  const auto last_is = [&](auto... kinds) {
    return !head.empty() && (tokens[head.back()].is(kinds) || ...);
  };
  while (last_is(tok::semi, tok::l_square, tok::l_paren, tok::kw___attribute, tok::kw_noexcept)) {
    head.pop_back();
  }
  if (head.empty()) return {};
  const std::size_t last = head.back();
  for (int depth = 0; !head.empty(); head.pop_back()) {
    depth -= angle_depth_change(tokens[head.back()]);
    if (depth <= 0 && last_is(tok::identifier)) {
      return tokens.slice(head.back(), last + 1 - head.back());
    }
  }
  return {};
}

// The value of adjacent string literals; none if the tokens are anything else.
std::optional<std::string> string_value(TokenSpan tokens) {
  std::string value;
  for (const Token& token : tokens) {
    if (token.isOneOf(tok::l_paren, tok::r_paren)) continue;
    if (token.isNot(tok::string_literal)) return std::nullopt;
    value += llvm::StringRef(token.getLiteralData(), token.getLength()).drop_front().drop_back();
  }
  return value;
}

void classify(Declaration& declaration, llvm::StringSet<>& templates) {
  const TokenSpan tokens = declaration.tokens;
  const bool is_template = tokens.front().is(tok::kw_template);
  const bool is_instantiation = is_template && token_at(tokens, 1).isNot(tok::less);
  const bool is_generic =
      is_template && !is_instantiation && token_at(tokens, 2).isNot(tok::greater);
  const bool is_marked =
      declaration.attribute("kernel") || llvm::any_of(declaration.head(), [&](std::size_t index) {
        return word_of(tokens[index]) == "kernel";
      });
  if (!is_marked && (!is_template || is_generic)) return;
  const TokenSpan name = declared_name(declaration);
  if (name.empty()) return;
  declaration.function = word_of(name.front());
  if (!is_marked && !templates.contains(declaration.function)) return;

  declaration.name = declaration.scope + text_of(name);
  if (is_generic) {
    declaration.kind = DeclarationKind::kernel_template;
    templates.insert(declaration.function);
    return;
  }
  const bool has_body =
      llvm::any_of(tokens, [](const Token& token) { return token.is(tok::l_brace); });
  if (!is_instantiation && !has_body) return;
  declaration.kind = is_instantiation ? DeclarationKind::instantiation : DeclarationKind::kernel;
  if (const auto host_name = declaration.attribute("host_name")) {
    declaration.name = string_value(host_name->arguments).value_or(declaration.name);
  }
}

}  // namespace

std::optional<Attribute> Declaration::attribute(
    llvm::function_ref<bool(llvm::StringRef)> has_name) const {
  for (const std::size_t index : head()) {
    if (!starts_attributes(tokens, index)) continue;
    for (const Attribute& found : attributes_at(tokens, index)) {
      if (has_name(found.name)) return found;
    }
  }
  return std::nullopt;
}

std::optional<Attribute> Declaration::attribute(llvm::StringRef wanted) const {
  return attribute([&](llvm::StringRef found) { return found == wanted; });
}

std::vector<Declaration> split_declarations(TokenSpan tokens) {
  std::vector<Declaration> declarations;
  llvm::StringSet<> templates;
  for (Piece& piece : split_file(tokens)) {
    Declaration& declaration = declarations.emplace_back(Declaration{std::move(piece)});
    if (!declaration.is_scope_edge) classify(declaration, templates);
  }
  return declarations;
}

}  // namespace crosswarp::metal
