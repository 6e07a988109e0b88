#include "compiler/front/pieces.hpp"

namespace crosswarp::front {
namespace {

bool takes_parentheses(const Token& token) {
  return token.isOneOf(tok::kw___attribute, tok::kw_alignas, tok::kw_decltype);
}

// The index after `namespace a::b {` or `extern "C" {`, if one of those starts at `start`.
std::optional<std::size_t> after_scope_opening(TokenSpan tokens, std::size_t start) {
  std::size_t at = start + tokens[start].is(tok::kw_inline);
  if (tokens[start].is(tok::kw_extern) && token_at(tokens, at + 1).is(tok::string_literal)) {
    at += 2;
  } else if (token_at(tokens, at).is(tok::kw_namespace)) {
    ++at;
    while (token_at(tokens, at).isOneOf(tok::identifier, tok::coloncolon)) ++at;
  } else {
    return std::nullopt;
  }
  return token_at(tokens, at).is(tok::l_brace) ? std::optional(at + 1) : std::nullopt;
}

}  // namespace

std::size_t after_declaration(TokenSpan tokens, std::size_t start) {
  if (tokens[start].isAnnotation()) return start + 1;
  bool defines_class = false;
  for (std::size_t at = start; at < tokens.size();) {
    const Token& token = tokens[at];
    if (token.is(tok::r_brace)) return std::max(at, start + 1);
    if (token.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_enum)) {
      defines_class = true;
    } else if (token.is(tok::l_paren) && at > start && !takes_parentheses(tokens[at - 1])) {
      defines_class = false;
    }
    at = after_group(tokens, at);
    if (token.is(tok::semi)) return at;
    if (token.is(tok::l_brace) && !defines_class &&
        !token_at(tokens, at)
             .isOneOf(tok::semi, tok::comma, tok::l_brace, tok::l_paren, tok::greater,
                      tok::period)) {
      return at;
    }
  }
  return tokens.size();
}

std::vector<std::size_t> Piece::head() const {
  std::vector<std::size_t> indices;
  for (std::size_t at = 0; at < tokens.size(); at = after_group(tokens, at)) {
    if (tokens[at].is(tok::l_brace)) break;
    indices.push_back(at);
  }
  return indices;
}

std::vector<Piece> split_file(TokenSpan tokens) {
  std::vector<Piece> pieces;
  std::vector<std::string> scopes = {""};
  for (std::size_t start = 0; start < tokens.size();) {
    const std::optional<std::size_t> opened = after_scope_opening(tokens, start);
    const std::size_t end = opened ? *opened : after_declaration(tokens, start);
    const bool closes = tokens[start].is(tok::r_brace);
    pieces.push_back({tokens.slice(start, end - start), scopes.back(), opened || closes});
    if (opened) {
      scopes.push_back(scopes.back());
      for (const Token& token : pieces.back().tokens) {
        if (token.is(tok::identifier)) scopes.back() += word_of(token).str() + "::";
      }
    } else if (closes && scopes.size() > 1) {
      scopes.pop_back();
    }
    start = end;
  }
  return pieces;
}

}  // namespace crosswarp::front
