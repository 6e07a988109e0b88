#include "ops/user_code.hpp"

#include <algorithm>

#include "runtime/body/names.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::string_view label = "<expression>";

bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::size_t length_until(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == text.npos ? text.size() : found + end.size();
}

/// Text from a web page or a word processor has these, and Clang takes them for spaces.
std::size_t unicode_space_length(std::string_view text) {
  if (text.starts_with("\u00a0") || text.starts_with("\xc2\x85")) return 2;
  const std::string_view start = text.substr(0, 3);
  const bool is_space =
      (start >= "\u2000" && start <= "\u200a") ||
      is_one_of(start, {"\u1680", "\u180e", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});
  return is_space ? start.size() : 0;
}

/// With its end, which may be a lone carriage return.
std::size_t line_length(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

/// Of the space, comment or line splice that the text starts with, if any.
std::size_t skipped_length(std::string_view text) {
  if (text.starts_with("//") || text.starts_with('\\')) return line_length(text);
  if (text.starts_with("/*")) return length_until(text, "*/", 2);
  return std::string_view(" \t\r\n\f\v").find(text[0]) == text.npos ? unicode_space_length(text)
                                                                    : 1;
}

Token first_token(std::string_view text) {
  const bool is_number =
      is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]));
  const auto continues = [&](std::size_t at) {
    const char next = text[at];
    if (is_identifier_character(next)) return unicode_space_length(text.substr(at)) == 0;
    if (!is_number || next == '.' || next == '\'') return is_number;
    return (next == '+' || next == '-') && std::string_view("eEpP").find(text[at - 1]) != text.npos;
  };
  std::size_t length = 1;
  if (is_number || is_identifier_character(text[0])) {
    while (length < text.size() && continues(length)) ++length;
    return {text.substr(0, length), is_number ? Token::Kind::number : Token::Kind::name};
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return {text.substr(0, length + 1)};
  }
  for (const std::string_view word :
       {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
        "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::", "->"}) {
    if (text.starts_with(word)) return {text.substr(0, word.size())};
  }
  return {text.substr(0, 1)};
}

bool is_assignment(std::string_view word) {
  return word.ends_with('=') && !is_one_of(word, {"==", "!=", "<=", ">="});
}

bool is_metal_keyword(std::string_view name) {
  return is_one_of(name,
                   {"kernel", "device", "constant", "thread", "threadgroup", "half", "coherent"});
}

std::string inner_name(const std::string& name) {
  return is_metal_keyword(name) ? "__" + name + "_operand" : name;
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::size_t after_group(Tokens tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size();) {
    const std::string_view word = tokens[at++].text;
    if (is_one_of(word, {"(", "[", "{"})) ++depth;
    if (is_one_of(word, {")", "]", "}"})) --depth;
    if (depth <= 0) break;
  }
  return at;
}

UserCode::UserCode(std::string_view text) : text_(text) {
  for (bool is_in_macro = false; !text.empty();) {
    std::size_t length = skipped_length(text);
    is_in_macro |= text[0] == '#';
    if (length == 0) {
      length = (is_in_macro ? macro_tokens_ : tokens_).emplace_back(first_token(text)).text.size();
    } else if (text[0] != '\\' && is_one_of(text.substr(length - 1, 1), {"\r", "\n"})) {
      is_in_macro = false;
    }
    text.remove_prefix(length);
  }
  if (std::ranges::all_of(tokens_, [](const Token& token) { return token.text == ";"; })) {
    fail<CompileError>("{}:1:1: error: the expression is empty", label);
  }
}

bool UserCode::mentions(std::string_view name) const {
  return std::ranges::count(tokens_, name, &Token::text) +
             std::ranges::count(macro_tokens_, name, &Token::text) >
         0;
}

bool UserCode::calls(std::string_view name) const {
  return std::ranges::adjacent_find(tokens_, [&](const Token& first, const Token& second) {
           return first.text == name && second.text == "(";
         }) != tokens_.end();
}

bool UserCode::assigns(std::string_view name) const {
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    if (tokens_[at].text != name) continue;
    std::size_t next = at + 1;
    while (next < tokens_.size() && is_one_of(tokens_[next].text, {".", "["})) {
      next = tokens_[next].text == "." ? next + 2 : after_group(tokens_, next);
    }
    if (next < tokens_.size() && is_assignment(tokens_[next].text)) return true;
  }
  return false;
}

bool UserCode::declares(std::string_view name) const {
  return std::ranges::adjacent_find(tokens_, [&](const Token& first, const Token& second) {
           return second.text == name && first.kind == Token::Kind::name &&
                  !is_one_of(first.text, {"return", "else", "do", "and", "or", "not"});
         }) != tokens_.end();
}

UserCode::Place UserCode::place_of(const Token& token) const {
  const std::string_view before = text_.substr(0, token.text.data() - text_.data());
  const std::size_t start = before.rfind('\n') + 1;
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return {std::ranges::count(before, '\n') + 1,
          std::ranges::count_if(before.substr(start), starts_character),
          text_.substr(start, text_.find('\n', start) - start)};
}

void UserCode::fail_at(const Token& token, std::string_view message) const {
  const auto [line, indent, text] = place_of(token);
  fail<CompileError>("{}:{}:{}: error: {}\n  {}\n  {:{}}^", label, line, indent + 1, message, text,
                     "", indent);
}

Tokens UserCode::last_expression() const {
  Tokens last;
  for (Tokens rest = tokens_; !rest.empty();) {
    const bool is_compound =
        is_one_of(rest[0].text, {"if", "else", "for", "while", "do", "switch", "return", "{"});
    std::size_t end = 0;
    while (end < rest.size() && rest[end].text != ";") {
      end = after_group(rest, end);
      if (is_compound && rest[end - 1].text == "}") break;
    }
    if (end > 0) last = is_compound ? Tokens() : rest.first(end);
    rest = rest.subspan(std::max<std::size_t>(end, 1));
  }
  return last;
}

std::string UserCode::body(bool returns_last) const {
  const std::string_view last_token = tokens_.back().text;
  const std::size_t end = last_token.data() + last_token.size() - text_.data();
  std::string text(text_);
  if (last_token != ";") text.insert(end, ";");
  const Tokens value = returns_last ? last_expression() : Tokens();
  if (value.empty()) return text;

  // `return` gets a line of its own, so that the columns stay as they are.
  const Place place = place_of(value[0]);
  return text.insert(value[0].text.data() - text_.data(),
                     fmt::format("\nreturn\n#line {}\n{:{}}", place.line, "", place.indent));
}

std::string UserCode::function(std::string_view head, std::span<const std::string> names,
                               std::string_view ending, std::string_view start) const {
  std::string before;
  std::string after;
  for (const std::string& name : names) {
    if (name != "defined") before += fmt::format("#undef {}\n", name);
    if (!is_metal_keyword(name)) continue;
    before += fmt::format("#define {} {}\n", name, inner_name(name));
    after += fmt::format("#undef {}\n", name);
  }
  // The empty line keeps a backslash at the end of the user's text from swallowing ours.
  return fmt::format("{}{} {{{}\n#line 1 \"{}\"\n{}\n\n{}}}\n#line 1 \"<generated>\"\n{}", before,
                     head, start, label, body(ending.empty()), ending, after);
}

std::string UserCode::with_calls_for_subscripts(const std::set<std::string_view>& arrays) const {
  std::string text(text_);
  for (const Tokens tokens : {Tokens(tokens_), Tokens(macro_tokens_)}) {
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (tokens[at + 1].text != "[" || !arrays.contains(tokens[at].text)) continue;
      const std::size_t last = after_group(tokens, at + 1) - 1;
      std::size_t comma = at + 2;
      while (comma < last && tokens[comma].text != ",") comma = after_group(tokens, comma);
      if (tokens[last].text != "]" || (comma >= last && last != at + 2)) continue;
      text[tokens[at + 1].text.data() - text_.data()] = '(';
      text[tokens[last].text.data() - text_.data()] = ')';
    }
  }
  return text;
}

void check_names(std::string_view operation, std::span<const std::string> names) {
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || is_digit((*name)[0]) ||
        !std::ranges::all_of(*name, is_identifier_character)) {
      fail("{}: a name must be an identifier, but one is '{}'", operation, *name);
    }
    if (name->starts_with("__") || is_keyword(inner_name(*name))) {
      fail("{}: the name '{}' is reserved in C++; choose another", operation, *name);
    }
    if (std::find(names.begin(), name, *name) != name) {
      fail("{}: the name '{}' is given twice", operation, *name);
    }
  }
}

}  // namespace crosswarp::ops
