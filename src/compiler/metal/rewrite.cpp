#include "compiler/metal/rewrite.hpp"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/metal/positions.hpp"
#include "compiler/metal/repairs.hpp"

namespace crosswarp::metal {
namespace {

// Attributes that the signature is read from.
bool is_annotation(llvm::StringRef name) {
  return is_position(name) || name == "function_constant" ||
         name == "max_total_threads_per_threadgroup";
}

// Arguments go by their order or name, so indices mean nothing here.
bool has_no_effect(llvm::StringRef name) {
  return llvm::is_contained({"kernel", "host_name", "buffer", "threadgroup", "id", "maybe_unused",
                             "nodiscard", "visible", "required_threads_per_threadgroup"},
                            name);
}

bool ends_function_declarator(const Token& token) {
  return token.isOneOf(tok::l_brace, tok::colon, tok::semi, tok::equal, tok::arrow,
                       tok::kw_noexcept);
}

// The name in `constant int name[2]`, if the address space at `start` belongs to such a parameter.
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

}  // namespace

void Rewriter::write(const Declaration& declaration, bool is_entry) {
  TokenSpan tokens = declaration.tokens;
  if (is_entry) {
    const std::size_t header = tokens.front().isNot(tok::kw_template)               ? 0
                               : declaration.kind == DeclarationKind::instantiation ? 1
                                                                                    : 3;
    write(tokens.take_front(header));
    out_.write("__attribute__((cw_entry))", declaration.start());
    write(tokens.drop_front(header));
  } else if (tokens.back().is(tok::semi) && declaration.attribute("function_constant")) {
    constants_.define(declaration, out_, [&](TokenSpan part) { write(part); });
  } else if (tokens.back().is(tok::semi) && declaration.attribute(is_position)) {
    // A position at program scope has no storage: each use of it becomes a call.
    out_.write("extern const", declaration.start());
    for (const std::size_t at : declaration.head()) {
      if (tokens[at].isOneOf(tok::kw_static, tok::kw_extern) || word_of(tokens[at]) == "constant") {
        continue;
      }
      write(tokens.slice(at, after_group(tokens, at) - at));
    }
  } else {
    write(tokens);
  }
}

void Rewriter::write(TokenSpan tokens) {
  for (std::size_t at = 0; at < tokens.size();) {
    const clang::SourceLocation first = tokens[at].getLocation();
    for (const clang::SourceRange& range : widened_) {
      if (range.getBegin() == first) out_.write("::__cw_widen(", first);
    }
    at = write_next(tokens, at);
    const clang::SourceLocation last = tokens[at - 1].getLocation();
    for (const clang::SourceRange& range : widened_) {
      if (range.getEnd() == last) out_.write(")", last);
    }
  }
}

std::size_t Rewriter::write_next(TokenSpan tokens, std::size_t at) {
  const Token& token = tokens[at];
  if (starts_attributes(tokens, at)) {
    const std::size_t end = after_group(tokens, at);
    if (after_group(tokens, at + 1) + 1 == end) {
      for (const Attribute& attribute : attributes_at(tokens, at)) write_attribute(attribute);
      return end;
    }
  }
  if (&token == array_parameter_) {
    // Clang lets no parameter have an address space, even an array that decays to a pointer.
    out_.write("(*", token.getLocation());
    out_.write(token);
    out_.write(")", token.getLocation());
    return after_group(tokens, at + 1);
  }
  const llvm::StringRef word = word_of(token);
  const bool has_arguments = token_at(tokens, at + 1).is(tok::l_paren);
  if (token.is(tok::numeric_constant)) {
    write_number(token);
  } else if (token.is(tok::kw_asm)) {
    problems_.push_back({{token.getLocation(), *refusal_for_word("asm")}});
    out_.write(token);
  } else if (word == "device" || word == "constant" || word == "threadgroup") {
    write_address_space(tokens, at);
  } else if (word == "coherent" &&
             (token_at(tokens, at + 1).is(tok::identifier) ||
              (has_arguments &&
               llvm::is_contained({"device", "system"}, word_of(token_at(tokens, at + 2)))))) {
    return has_arguments ? after_group(tokens, at + 1) : at + 1;
  } else if (word == "is_function_constant_defined" && has_arguments) {
    const std::size_t end = after_group(tokens, at + 1);
    constants_.write_is_defined(tokens.slice(at + 1, end - at - 1), out_);
    return end;
  } else if (word != "thread" && word != "kernel") {
    out_.write(token);
  }
  return at + 1;
}

void Rewriter::write_attribute(const Attribute& attribute) {
  const clang::SourceLocation where = attribute.tokens.front().getLocation();
  if (auto refusal = refusal_for_attribute(attribute.name)) {
    problems_.push_back({{where, std::move(*refusal)}});
  } else if (is_annotation(attribute.name)) {
    // The GNU form may stand anywhere in a declaration, as Metal's attributes may.
    out_.write(fmt::format("__attribute__((annotate(\"{}\"{}", attribute.name.str(),
                           attribute.arguments.empty() ? "" : ","),
               where);
    write(attribute.arguments);
    out_.write(")))", where);
  } else if (!has_no_effect(attribute.name)) {
    out_.write("[[", where);
    for (const Token& token : attribute.tokens) out_.write(token);
    out_.write("]]", where);
  }
}

void Rewriter::write_address_space(TokenSpan tokens, std::size_t at) {
  const clang::SourceLocation where = tokens[at].getLocation();
  const llvm::StringRef word = word_of(tokens[at]);
  const bool qualifies_method = ends_function_declarator(token_at(tokens, at + 1));
  if (const Token* name = array_parameter_at(tokens, at)) array_parameter_ = name;
  const auto write_keyword = [&](tok::TokenKind kind) {
    out_.write(tok::getKeywordSpelling(kind), where);
    clang::IdentifierInfo& keyword = *out_.tokens.back().getIdentifierInfo();
    if (keyword.getTokenID() == tok::identifier) keyword.revertIdentifierToTokenID(kind);
  };
  if (word == "device") {
    write_keyword(tok::kw___global);
  } else if (word == "constant") {
    if (!qualifies_method) out_.write("const", where);
    write_keyword(tok::kw___constant);
  } else {
    write_keyword(tok::kw___local);
    if (!qualifies_method) out_.write("__attribute__((cw_group))", where);
  }
}

void Rewriter::write_number(const Token& token) {
  llvm::StringRef text(token.getLiteralData(), token.getLength());
  const bool is_hex = text.starts_with_insensitive("0x");
  const bool is_real = text.find_first_of(is_hex ? "pP" : ".eE") != llvm::StringRef::npos;
  const auto write_as = [&](const char* before, const char* suffix) {
    out_.write(fmt::format("{}{}{}{}", before, text.str(), is_real ? "" : ".", suffix),
               token.getLocation());
  };
  if ((is_real || !is_hex) && text.consume_back_insensitive("bf")) {
    write_as("static_cast<__bf16>(", "f)");
  } else if ((is_real || !is_hex) && text.consume_back_insensitive("h")) {
    write_as("", "f16");
  } else if (is_real && text.find_first_of("fF_", text.find_last_of(".pP") + 1) == text.npos &&
             !llvm::isAlpha(text.back())) {
    write_as("", "f");
  } else {
    out_.write(token);
  }
}

}  // namespace crosswarp::metal
