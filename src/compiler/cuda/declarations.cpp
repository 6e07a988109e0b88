#include "compiler/cuda/declarations.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::cuda {
namespace {

void check_brackets(TokenSpan tokens, const clang::SourceManager& sources) {
  const auto fail = [&](const Token& bracket, const char* fault) {
    fail_at(sources, bracket.getLocation(),
            fmt::format("this '{}' {}", tok::getPunctuatorSpelling(bracket.getKind()), fault));
  };
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) open.push_back(&token);
    if (!token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) continue;
    if (open.empty() || (open.back()->is(tok::l_brace) && token.isNot(tok::r_brace))) {
      fail(token, "closes nothing");
    }
    if (open.back()->is(tok::l_paren) != token.is(tok::r_paren) ||
        open.back()->is(tok::l_brace) != token.is(tok::r_brace)) {
      break;
    }
    open.pop_back();
  }
  if (!open.empty()) fail(*open.back(), "is never closed");
}

bool is_explicit_instantiation(TokenSpan tokens) {
  const std::size_t at = tokens.front().is(tok::kw_extern);
  return token_at(tokens, at).is(tok::kw_template) && token_at(tokens, at + 1).isNot(tok::less);
}

void classify(Declaration& declaration, llvm::StringSet<>& templates) {
  const Outline& outline = declaration.outline;
  const TokenSpan tokens = declaration.tokens;
  if (outline.kind != Outline::Kind::function) return;
  const bool is_template = tokens.front().is(tok::kw_template);
  const bool is_instantiation = is_template && is_explicit_instantiation(tokens);
  const bool is_generic =
      is_template && !is_instantiation && token_at(tokens, 2).isNot(tok::greater);
  if (!outline.has_qualifier("global") && !(is_instantiation && templates.contains(outline.word))) {
    return;
  }
  if (is_generic) {
    declaration.kind = Declaration::Kind::kernel_template;
    templates.insert(outline.word);
  } else if (is_instantiation || outline.has_body()) {
    declaration.kind = Declaration::Kind::kernel;
    if (is_instantiation) declaration.implied_qualifiers = "global";
  }
  declaration.name = declaration.scope + text_of(outline.name);
}

// One parameter without its name, its default and what does not matter to callers.
std::string type_of(TokenSpan parameter) {
  std::vector<Token> type;
  for (const Token& token : parameter) {
    if (token.is(tok::equal)) break;
    if (token.isNot(tok::kw_restrict)) type.push_back(token);
  }
  const bool is_named = type.size() > 1 && type.back().is(tok::identifier) &&
                        type.end()[-2].isNot(tok::coloncolon) &&
                        (type.size() > 2 || type.front().isNot(tok::kw_const));
  return text_of(TokenSpan(type).drop_back(is_named));
}

// "(const float*, int)"
std::string types_of(TokenSpan parameters) {
  std::vector<std::string> types;
  int depth = 0;
  for (std::size_t start = 1, at = 1; at < parameters.size(); at = after_group(parameters, at)) {
    depth += angle_depth_change(parameters[at]);
    if (parameters[at].is(tok::r_paren) || (parameters[at].is(tok::comma) && depth <= 0)) {
      types.push_back(type_of(parameters.slice(start, at - start)));
      start = at + 1;
    }
  }
  return "(" + llvm::join(types, ", ") + ")";
}

void name_overloads(std::vector<Declaration>& declarations, const clang::SourceManager& sources) {
  llvm::StringMap<unsigned> counts;
  for (const Declaration& each : declarations)
    counts[each.name] += each.kind == Declaration::Kind::kernel;
  llvm::StringSet<> names;
  for (Declaration& each : declarations) {
    if (each.kind != Declaration::Kind::kernel) continue;
    if (counts[each.name] > 1) each.name += types_of(each.outline.parameters);
    if (names.insert(each.name).second) continue;
    fail_at(sources, each.outline.name.front().getLocation(),
            fmt::format("the kernel '{}' is defined twice", each.name));
  }
}

// A definition need not repeat its declaration's `__device__`.
void carry_qualifiers_over(std::vector<Declaration>& declarations) {
  llvm::StringMap<const char*> declared;
  const auto key_of = [](const Outline& function, bool is_member) {
    return fmt::format("{}{}{}", is_member ? "::" : "", function.word.str(),
                       types_of(function.parameters));
  };
  const auto note = [&](const Outline& outline, bool is_member) {
    if (outline.kind != Outline::Kind::function || outline.has_body() ||
        !outline.has_qualifier("device"))
      return;
    declared[key_of(outline, is_member)] =
        outline.has_qualifier("host") ? "host, device" : "device";
  };
  for (Declaration& declaration : declarations) {
    const Outline& outline = declaration.outline;
    note(outline, false);
    if (outline.kind == Outline::Kind::record) {
      for (const TokenSpan member : outline.members()) note(Outline(member), true);
    } else if (outline.has_body() && !outline.has_qualifier("device") &&
               !outline.has_qualifier("host") && !outline.has_qualifier("global")) {
      const auto found = declared.find(key_of(outline, outline.has_keyword(tok::coloncolon)));
      if (found != declared.end()) declaration.implied_qualifiers = found->second;
    }
  }
}

// The length of a call of some skipped header's macro, if a function follows with no semicolon.
std::size_t stray_macro_length(TokenSpan tokens) {
  if (tokens.front().isNot(tok::identifier) || token_at(tokens, 1).isNot(tok::l_paren)) return 0;
  const std::size_t length = after_group(tokens, 1);
  return Outline(tokens.drop_front(length)).kind == Outline::Kind::function &&
                 !tokens[length].isOneOf(tok::colon, tok::arrow)
             ? length
             : 0;
}

// Whether code can use the declaration only by writing its name.
bool needs_a_mention(const Outline& outline) {
  if (outline.kind != Outline::Kind::function ||
      llvm::is_contained({"operator", "begin", "end", "get", "swap"}, outline.word)) {
    return false;
  }
  // Without a body it may be variables: `__device__ int a(1), b(2);`
  return outline.has_body() ||
         !(outline.has_keyword(tok::comma) || outline.has_qualifier("device") ||
           outline.has_qualifier("constant"));
}

}  // namespace

std::vector<Declaration> split_declarations(TokenSpan tokens, const clang::SourceManager& sources) {
  check_brackets(tokens, sources);
  std::vector<Declaration> declarations;
  llvm::StringSet<> templates;
  for (Piece& piece : split_file(tokens)) {
    while (const std::size_t length = stray_macro_length(piece.tokens)) {
      declarations.emplace_back(Piece{piece.tokens.take_front(length)});
      piece.tokens = piece.tokens.drop_front(length);
    }
    classify(declarations.emplace_back(std::move(piece)), templates);
  }
  carry_qualifiers_over(declarations);
  name_overloads(declarations, sources);
  return declarations;
}

void choose_what_to_parse(std::vector<Declaration>& declarations) {
  llvm::StringMap<std::vector<Declaration*>> waiting;
  std::vector<Declaration*> chosen;
  for (Declaration& declaration : declarations) {
    if (declaration.is_lowered) {
      chosen.push_back(&declaration);
    } else if (is_explicit_instantiation(declaration.tokens)) {
      continue;  // What is used is instantiated anyway.
    } else {
      (needs_a_mention(declaration.outline) ? waiting[declaration.outline.word] : chosen)
          .push_back(&declaration);
    }
  }
  while (!chosen.empty()) {
    Declaration& declaration = *chosen.back();
    chosen.pop_back();
    declaration.is_parsed = true;
    for (const Token& token : declaration.tokens) {
      if (token.isNot(tok::identifier)) continue;
      const auto found = waiting.find(word_of(token));
      if (found == waiting.end()) continue;
      llvm::append_range(chosen, found->second);
      waiting.erase(found);
    }
  }
}

}  // namespace crosswarp::cuda
