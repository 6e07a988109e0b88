#include "compiler/cuda/outline.hpp"

#include <optional>

namespace crosswarp::cuda {
namespace {

// As `Piece::head`, but without what stands in angle brackets.
std::vector<std::size_t> outer_tokens(TokenSpan tokens) {
  std::vector<std::size_t> indices;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); at = after_group(tokens, at)) {
    if (depth == 0) indices.push_back(at);
    if (at > 0 && tokens[at - 1].is(tok::kw_operator)) continue;
    depth = std::max(0, depth + angle_depth_change(tokens[at]));
  }
  return indices;
}

bool opens_parameters(TokenSpan tokens, std::size_t at) {
  return tokens[at].is(tok::l_paren) && !token_at(tokens, at + 1).isOneOf(tok::star, tok::amp) &&
         (tokens[at - 1].is(tok::identifier) || angle_depth_change(tokens[at - 1]) < 0);
}

}  // namespace

bool is_qualifier_at(TokenSpan tokens, std::size_t at, llvm::StringRef word) {
  return tokens[at].is(tok::kw___attribute) && word_of(token_at(tokens, at + 3)) == word &&
         after_group(tokens, at + 1) == at + qualifier_tokens;
}

Outline::Outline(TokenSpan declaration) : tokens(declaration), body(declaration.size()) {
  std::optional<std::size_t> last_word;
  bool is_class = false;
  for (const std::size_t at : outer_tokens(tokens)) {
    const Token& token = tokens[at];
    if (token.isOneOf(tok::equal, tok::semi)) return;
    if (token.isOneOf(tok::l_brace, tok::colon)) {
      if (!is_class) return;
      kind = Kind::record;
      body = at;
      if (last_word) set_name(*last_word, at);
      return;
    }
    if (token.is(tok::kw_operator)) {
      std::size_t next = after_group(tokens, at + 1);
      while (next < tokens.size() && tokens[next].isNot(tok::l_paren)) ++next;
      set_function(at, next);
      return;
    }
    if (last_word && opens_parameters(tokens, at)) {
      set_function(*last_word, at);
      return;
    }
    if (token.is(tok::identifier) && !(last_word && word_of(token) == "final")) last_word = at;
    if (token.isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union)) {
      is_class = at == 0 || tokens[at - 1].isNot(tok::kw_enum);
    }
  }
}

void Outline::set_name(std::size_t word_at, std::size_t end) {
  std::size_t start = word_at;
  while (start >= 2 && tokens[start - 1].is(tok::coloncolon) &&
         tokens[start - 2].is(tok::identifier)) {
    start -= 2;
  }
  name = tokens.slice(start, end - start);
  word = word_of(tokens[word_at]);
}

void Outline::set_function(std::size_t word_at, std::size_t parameters_at) {
  kind = Kind::function;
  set_name(word_at, parameters_at);
  std::size_t at = after_group(tokens, parameters_at);
  parameters = tokens.slice(parameters_at, at - parameters_at);
  for (; at < tokens.size(); at = after_group(tokens, at)) {
    if (tokens[at].isOneOf(tok::semi, tok::equal)) return;
    if (tokens[at].isOneOf(tok::l_brace, tok::colon, tok::kw_try)) break;
  }
  body = at;
}

bool Outline::has_qualifier(llvm::StringRef qualifier) const {
  return llvm::any_of(Piece{tokens}.head(),
                      [&](std::size_t at) { return is_qualifier_at(tokens, at, qualifier); });
}

bool Outline::has_keyword(tok::TokenKind keyword) const {
  return llvm::any_of(Piece{tokens}.head(), [&](std::size_t at) { return tokens[at].is(keyword); });
}

std::size_t Outline::specifiers() const {
  for (const std::size_t at : outer_tokens(tokens)) {
    if (!tokens[at].isOneOf(tok::kw_template, tok::less, tok::kw_extern, tok::string_literal,
                            tok::l_square)) {
      return tokens[at].is(tok::kw_requires) ? name.begin() - tokens.begin() : at;
    }
  }
  return 0;
}

std::vector<TokenSpan> Outline::members() const {
  std::size_t open = body;
  while (open < tokens.size() && tokens[open].isNot(tok::l_brace)) open = after_group(tokens, open);
  const TokenSpan inside = tokens.take_front(after_group(tokens, open) - 1);
  std::vector<TokenSpan> found;
  for (std::size_t at = open + 1; at < inside.size();) {
    const bool is_label = inside[at].isOneOf(tok::kw_public, tok::kw_protected, tok::kw_private);
    const std::size_t end = is_label ? at + 2 : after_declaration(inside, at);
    if (!is_label) found.push_back(inside.slice(at, end - at));
    at = end;
  }
  return found;
}

std::vector<llvm::StringRef> Outline::names() const {
  std::vector<llvm::StringRef> found;
  if (!word.empty()) found.push_back(word);
  if (kind == Kind::function) return found;
  const auto add_if_declared = [&](std::size_t at) {
    if (tokens[at].is(tok::identifier) && token_at(tokens, at - 1).isNot(tok::coloncolon) &&
        token_at(tokens, at + 1)
            .isOneOf(tok::equal, tok::semi, tok::comma, tok::l_square, tok::l_brace, tok::r_brace,
                     tok::colon)) {
      found.push_back(word_of(tokens[at]));
    }
  };
  for (const std::size_t at : outer_tokens(tokens)) {
    add_if_declared(at);
    if (tokens[at].isNot(tok::l_brace) || !has_keyword(tok::kw_enum)) continue;
    for (std::size_t inner = at, end = after_group(tokens, at); inner < end; ++inner) {
      add_if_declared(inner);
    }
  }
  return found;
}

}  // namespace crosswarp::cuda
