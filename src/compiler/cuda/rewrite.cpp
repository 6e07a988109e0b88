#include "compiler/cuda/rewrite.hpp"

#include <fmt/core.h>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::cuda {
namespace {

void edit_shared(TokenSpan tokens, std::size_t qualifier, bool is_local, Edits& edits) {
  std::size_t start = qualifier;
  while (start > 0 && !tokens[start - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace)) --start;
  std::optional<std::size_t> external;
  std::optional<std::size_t> constant;
  std::vector<std::size_t> open_bounds;
  for (std::size_t at = start; at < tokens.size() && tokens[at].isNot(tok::semi);
       at = after_group(tokens, at)) {
    if (tokens[at].is(tok::kw_extern)) external = at;
    if (tokens[at].is(tok::kw_const)) constant = at;
    if (tokens[at].is(tok::star)) constant.reset();
    if (tokens[at].is(tok::l_square) && tokens[at + 1].is(tok::r_square)) open_bounds.push_back(at);
    // This form may stand anywhere among the specifiers.
    if (tokens[at].is(tok::kw_alignas)) edits[at] = {1, "_Alignas"};
  }
  if (external) {
    if (!is_local || open_bounds.empty()) return;
    // To C++, all `extern` arrays of one name are one variable, with one type. An empty static
    // array is its function's own, and `lower_kernel` makes it external again.
    edits[*external] = {1};
    if (constant) edits[*constant] = {1};  // It would need an initialiser.
    for (const std::size_t at : open_bounds) edits[at] = {2, "[0]"};
  }
  edits[qualifier] = {
      qualifier_tokens,
      fmt::format("static __attribute__((device, annotate(\"{}\")))", shared_annotation)};
}

// An empty statement only stops the compiler from moving memory accesses.
void edit_assembly(TokenSpan tokens, std::size_t start, Edits& edits) {
  std::size_t at = start + 1;
  while (token_at(tokens, at).isOneOf(tok::kw_volatile, tok::kw_inline, tok::kw_goto)) ++at;
  if (token_at(tokens, at).isNot(tok::l_paren)) return;
  const bool is_empty =
      text_of(tokens.slice(at + 1, 1)) == "\"\"" && tokens[at + 2].isNot(tok::string_literal);
  edits[start] = {after_group(tokens, at) - start,
                  is_empty ? "::__cw_empty_assembly()" : "::__cw_assembly()"};
}

// Visual Studio writes a launch as `k << <1, 32 >> > ()`, which nvcc takes.
void join_launch_brackets(TokenSpan tokens, std::size_t start, Edits& edits) {
  const bool is_split = tokens[start].is(tok::lessless);
  if (is_split && token_at(tokens, start + 1).isNot(tok::less)) return;
  if (token_at(tokens, start - 1).is(tok::kw_operator)) return;
  if (is_split) edits[start] = {2, "<<<"};
  for (std::size_t at = start; at < tokens.size() && tokens[at].isNot(tok::semi);
       at = after_group(tokens, at)) {
    if (tokens[at].is(tok::greatergreatergreater)) return;
    if (tokens[at].is(tok::greatergreater) && token_at(tokens, at + 1).is(tok::greater)) {
      edits[at] = {2, ">>>"};
      return;
    }
  }
}

Edits edits_for(const Outline& outline) {
  const TokenSpan tokens = outline.tokens;
  Edits edits;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += tokens[at].is(tok::l_brace) - tokens[at].is(tok::r_brace);
    if (is_qualifier_at(tokens, at, "shared")) {
      edit_shared(tokens, at, depth > 0, edits);
    } else if (tokens[at].is(tok::kw_asm) && depth > 0) {
      edit_assembly(tokens, at, edits);
    } else if (tokens[at].isOneOf(tok::lessless, tok::lesslessless)) {
      join_launch_brackets(tokens, at, edits);
    } else if (tokens[at].is(tok::annot_pragma_loop_hint) &&
               !token_at(tokens, at + 1).isOneOf(tok::kw_for, tok::kw_while, tok::kw_do)) {
      edits[at] = {1};
    }
  }
  return edits;
}

}  // namespace

void write_declaration(TokenSpan file, const Declaration& declaration, const Edits& edits,
                       TokenWriter& out) {
  const TokenSpan tokens = declaration.tokens;
  const std::size_t offset = tokens.begin() - file.begin();
  Edits all = edits_for(declaration.outline);
  for (auto each = edits.lower_bound(offset); each != edits.lower_bound(offset + tokens.size());
       ++each) {
    all[each->first - offset] = each->second;
  }
  const std::string attributes =
      fmt::format("__attribute__(({}, {}))", declaration.implied_qualifiers,
                  declaration.is_lowered ? "cw_entry" : "");
  const Token* marked = nullptr;
  if (declaration.is_lowered || !declaration.implied_qualifiers.empty()) {
    const bool is_function = declaration.outline.kind == Outline::Kind::function;
    marked = &tokens[is_function ? declaration.outline.specifiers() : 0];
  }
  for (std::size_t at = 0; at < tokens.size();) {
    if (const auto edit = all.find(at); edit != all.end()) {
      out.write(edit->second.text, tokens[at].getLocation());
      at += edit->second.count;
      continue;
    }
    if (&tokens[at] == marked) out.write(attributes, declaration.start());
    out.write(tokens[at++]);
  }
}

void separate_names(const llvm::StringSet<>& names, const clang::SourceManager& sources,
                    TokenWriter& out) {
  if (names.empty()) return;
  for (auto [at, token] : llvm::enumerate(out.tokens)) {
    if (token.is(tok::identifier) && names.contains(word_of(token)) &&
        !is_in_library(sources, token.getLocation()) &&
        word_of(token_at(out.tokens, at - 2)) != "std") {
      token.setIdentifierInfo(&out.spare_words.get(word_of(token)));
    }
  }
}

}  // namespace crosswarp::cuda
