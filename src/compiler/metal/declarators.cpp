#include "compiler/metal/declarators.hpp"

namespace crosswarp::metal {

std::optional<std::size_t> after_method_qualifiers(TokenSpan tokens, std::size_t start) {
  std::size_t at = start + 1;
  while (token_at(tokens, at).isOneOf(tok::kw_const, tok::kw_volatile, tok::kw_noexcept)) ++at;
  const bool ends_declarator =
      token_at(tokens, at).isOneOf(tok::l_brace, tok::colon, tok::semi, tok::equal, tok::arrow);
  const bool follows_parameters =
      token_at(tokens, start - 1).isOneOf(tok::r_paren, tok::kw_const, tok::kw_volatile);
  return ends_declarator && follows_parameters ? std::optional(at) : std::nullopt;
}

const Token* array_parameter_at(TokenSpan tokens, std::size_t start) {
  const Token* name = nullptr;
  int angle_depth = 0;
  for (std::size_t at = start + 1; at < tokens.size(); at = after_group(tokens, at)) {
    const Token& token = tokens[at];
    if (token.is(tok::r_paren)) return name;
    if (token.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) return nullptr;
    if (name) continue;
    angle_depth += angle_depth_change(token);
    if (angle_depth < 0 || (angle_depth == 0 && token.isOneOf(tok::comma, tok::equal))) break;
    if (angle_depth == 0 && token.is(tok::identifier) &&
        token_at(tokens, at + 1).is(tok::l_square) && !starts_attributes(tokens, at + 1)) {
      name = &token;
    }
  }
  return nullptr;
}

GroupInitialiser group_initialiser_at(TokenSpan tokens, std::size_t start) {
  GroupInitialiser found;
  int angle_depth = 0;
  for (std::size_t at = start + 1; at < tokens.size(); at = after_group(tokens, at)) {
    const Token& token = tokens[at];
    if (token.isOneOf(tok::r_paren, tok::r_brace) || angle_depth < 0) break;
    if (token.is(tok::semi)) {
      found.semicolon = &token;
      return found.name && found.equals ? found : GroupInitialiser();
    }
    if (found.equals) {
      if (token.is(tok::comma)) break;
      continue;
    }
    angle_depth += angle_depth_change(token);
    if (angle_depth != 0) continue;
    if (token.isOneOf(tok::star, tok::amp, tok::ampamp, tok::l_paren, tok::l_brace)) break;
    if (token.is(tok::identifier)) found.name = &token;
    if (token.is(tok::equal)) found.equals = &token;
  }
  return {};
}

bool repeats_static_member(const Declaration& declaration) {
  const TokenSpan tokens = declaration.tokens;
  const std::vector<std::size_t> head = declaration.head();
  if (head.empty() || tokens[head.back()].isNot(tok::semi)) return false;
  bool is_constant = false;
  bool is_member = false;
  for (const std::size_t at : head) {
    const Token& token = tokens[at];
    if (token.isOneOf(tok::equal, tok::l_paren, tok::kw_using)) return false;
    is_constant |= word_of(token) == "constant";
    if (token.is(tok::identifier)) is_member = token_at(tokens, at - 1).is(tok::coloncolon);
  }
  return is_constant && is_member;
}

}  // namespace crosswarp::metal
