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

bool is_index(const Attribute& attribute) {
  return (attribute.name == "buffer" || attribute.name == "threadgroup") &&
         !attribute.arguments.empty();
}

// Whether the string at `at` is the format in `logger.log_info("format", ...)`.
bool is_log_format(TokenSpan tokens, std::size_t at) {
  return token_at(tokens, at - 1).is(tok::l_paren) && token_at(tokens, at - 3).is(tok::period) &&
         llvm::is_contained({"log", "log_debug", "log_info", "log_error", "log_fault"},
                            word_of(tokens[at - 2]));
}

bool has_no_effect(llvm::StringRef name) {
  return llvm::is_contained({"kernel", "host_name", "buffer", "threadgroup", "id", "maybe_unused",
                             "nodiscard", "visible", "required_threads_per_threadgroup"},
                            name);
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
  } else if (!repeats_static_member(declaration)) {
    write(tokens);
  }
}

void Rewriter::write(TokenSpan tokens) {
  for (std::size_t at = 0; at < tokens.size();) {
    const clang::SourceLocation first = tokens[at].getLocation();
    for (const Wrapping& wrapping : wrappings_) {
      if (wrapping.operand.getBegin() == first) out_.write(wrapping.opening, first);
    }
    at = write_next(tokens, at);
    const clang::SourceLocation last = tokens[at - 1].getLocation();
    for (const Wrapping& wrapping : wrappings_) {
      if (wrapping.operand.getEnd() == last) out_.write(")", last);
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
  } else if (token.is(tok::string_literal)) {
    return write_strings(tokens, at);
  } else if (token.isOneOf(tok::kw_static_assert, tok::kw__Static_assert, tok::kw___attribute)) {
    end_of_plain_strings_ = tokens.begin() + after_group(tokens, at + 1);
    out_.write(token);
  } else if (&token == group_initialiser_.equals) {
    return write_group_initialiser(at);
  } else if (token.is(tok::kw_asm)) {
    problems_.push_back({{token.getLocation(), *refusal_for_word("asm")}});
    out_.write(token);
  } else if (word == "device" || word == "constant" || word == "threadgroup") {
    return write_address_space(tokens, at);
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
  } else if (is_annotation(attribute.name) || is_index(attribute)) {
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

std::size_t Rewriter::write_address_space(TokenSpan tokens, std::size_t at) {
  const clang::SourceLocation where = tokens[at].getLocation();
  const llvm::StringRef word = word_of(tokens[at]);
  if (const auto end = after_method_qualifiers(tokens, at)) {
    write(tokens.slice(at + 1, *end - at - 1));
    out_.write(fmt::format("__attribute__((cw_{}_method))", word.str()), where);
    return *end;
  }
  if (const Token* name = array_parameter_at(tokens, at)) array_parameter_ = name;
  if (word == "device") {
    out_.write_keyword(tok::kw___global, where);
  } else if (word == "constant") {
    out_.write("const", where);
    out_.write_keyword(tok::kw___constant, where);
  } else {
    out_.write_keyword(tok::kw___local, where);
    out_.write("__attribute__((cw_group))", where);
    if (const auto found = group_initialiser_at(tokens, at); found.name) group_initialiser_ = found;
  }
  return at + 1;
}

// One thread of each warp stores the value, and then the group waits.
std::size_t Rewriter::write_group_initialiser(std::size_t at) {
  const GroupInitialiser parts = group_initialiser_;
  const clang::SourceLocation where = parts.equals->getLocation();
  out_.write(fmt::format("; if (::metal::simd_is_first()) ::new (::__cw_address({0})) "
                         "::__cw_holder<decltype({0})>{{",
                         word_of(*parts.name).str()),
             where);
  const TokenSpan value(parts.equals + 1, parts.semicolon);
  write(value);
  out_.write("}; ::__cw_barrier()", where);
  return at + 1 + value.size();
}

// Strings live in the constant address space, which matters where one is an argument.
std::size_t Rewriter::write_strings(TokenSpan tokens, std::size_t at) {
  const clang::SourceLocation where = tokens[at].getLocation();
  if (std::greater<>()(&tokens[at], end_of_plain_strings_) &&
      token_at(tokens, at - 1).isOneOf(tok::l_paren, tok::comma)) {
    out_.write("(const", where);
    out_.write_keyword(tok::kw___constant, where);
    out_.write("char*)", where);
  }
  const bool is_logged = is_log_format(tokens, at);
  for (; token_at(tokens, at).is(tok::string_literal); ++at) out_.write(tokens[at]);
  if (is_logged) out_.write(R"("\n")", where);
  return at;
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
  } else if (is_real && !(keeps_double_ && keeps_double_(token.getLocation())) &&
             text.find_first_of("fF_", text.find_last_of(".pP") + 1) == text.npos &&
             !llvm::isAlpha(text.back())) {
    write_as("", "f");
  } else {
    out_.write(token);
  }
}

}  // namespace crosswarp::metal
