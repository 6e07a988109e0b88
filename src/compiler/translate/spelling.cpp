#include "compiler/translate/spelling.hpp"

#include <fmt/core.h>
#include <llvm/Support/Regex.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {
namespace {

using llvm::StringRef;

std::string without_long_long(std::string text) {
  static const llvm::Regex suffix("([0-9a-fA-F][uU]?[lL])[lL]");
  while (suffix.match(text)) text = suffix.sub("\\1", text);
  return text;
}

std::string without_long_double(const std::string& number) {
  static const llvm::Regex real("^([0-9']*[.eE].*|0[xX].*[pP].*)[lL]$");
  return real.sub("\\1", number);
}

std::optional<std::string> by_rule(Context& context, const Word& word) {
  const std::optional<Rule> rule = rule_for_word(word.text);
  if (!rule) return std::nullopt;
  if (rule->is_refusal) context.refuse(word.location, rule->text);
  if (word.text.starts_with("DBL_") || word.text.starts_with("double"))
    context.meet_double(word.location);
  return rule->text;
}

// Such as `size_t`, but no trait.
bool is_type_alias(StringRef name) {
  return rule_for_word(name) ||
         llvm::Regex("^(u?int[0-9a-z]*|size|ptrdiff|nullptr)_t$").match(name);
}

bool is_scope(const Words& words, unsigned at, StringRef name) {
  return words[at].text == name && words[at + 1].is(tok::coloncolon);
}

// For `std`, `cuda` or `thrust` before `::`, the namespace that has the name in Metal.
std::optional<std::string> spell_scope(Context& context, unsigned at) {
  const Words& words = context.words;
  const bool is_cuda = is_scope(words, at, "cuda");
  if (is_cuda && is_scope(words, at + 2, "std")) return "";
  if (!is_cuda && !is_scope(words, at, "std") && !is_scope(words, at, "thrust"))
    return std::nullopt;
  const std::string& name = words[at + 2].text;
  if (words[at].text != "std" && context.declared.contains(words[at].text) &&
      !is_helper(words[at].text + "::" + name)) {
    return std::nullopt;
  }
  // The functions that `std` has for complex numbers are named by their calls.
  const bool is_metals =
      is_metal_name(name) && !llvm::is_contained({"min", "max", "clamp"}, StringRef(name));
  if (is_helper("cuda::" + name)) return "cuda";
  if (is_metals) return "metal";
  if (is_helper("std::" + name)) return "std";
  if (is_type_alias(name)) return "";
  context.refuse(
      words[at].location,
      fmt::format("'{}::{}' has no translation to Metal; write it yourself", words[at].text, name));
}

// For a name that a using-directive may have brought.
std::string with_scope(const Context& context, const std::string& name) {
  if (context.imports_groups && is_helper(name)) return name;
  if (is_helper("cuda::" + name)) return "cuda::" + name;
  return is_helper("std::" + name) && !is_metal_name(name) ? "std::" + name : name;
}

std::string spell_name(Context& context, unsigned at) {
  const Words& words = context.words;
  const Word& word = words[at];
  if (const std::optional<std::string> scope = spell_scope(context, at)) return *scope;
  const bool is_users = context.declared.contains(word.text);
  if (is_metal_keyword(word.text)) return allowed_name(word.text);
  if (is_metal_type(word.text) && context.values.contains(at) && is_users) return word.text + '_';
  if (context.renamed_types.contains(word.text)) return word.text + '_';
  if (words[at - 1].is(tok::period, tok::arrow) || context.values.contains(at)) return word.text;
  if (!is_users) {
    const bool is_qualified = words[at - 1].is(tok::coloncolon) &&
                              words[at - 2].is(tok::identifier, tok::greater, tok::greatergreater);
    return by_rule(context, word)
        .value_or(is_qualified ? word.text : with_scope(context, word.text));
  }
  const bool is_ambiguous = context.global_types.contains(word.text) &&
                            clashes_with_metal(word.text) && !context.declaring.contains(at) &&
                            !words[at - 1].is(tok::coloncolon, tok::tilde);
  return (is_ambiguous ? "::" : "") + word.text;
}

}  // namespace

std::string spell(Context& context, unsigned at) {
  const Words& words = context.words;
  const Word& word = words[at];
  if (word.is_library_macro)
    return by_rule(context, word).value_or(without_long_long(word.expansion));
  switch (word.kind) {
    case tok::identifier:
      return spell_name(context, at);
    case tok::numeric_constant:
      return without_long_long(without_long_double(word.text));
    case tok::kw_double:
      context.meet_double(word.location);
      return "float";
    case tok::kw_long:
      return words[at - 1].is(tok::kw_long) || words[at + 1].is(tok::kw_double) ? "" : "long";
    case tok::kw_restrict:
    case tok::kw_register:
    case tok::kw___noinline__:
      return "";
    case tok::kw_protected:
      return "public";  // To the class of which it is now a member.
    case tok::kw_typeof:
      return "decltype";
    case tok::kw_extern:
      return words[at + 1].is(tok::string_literal) ? "" : "extern";
    case tok::string_literal:
      return words[at - 1].is(tok::kw_extern) ? "" : word.text;
    case tok::coloncolon:
      return words[at - 1].is(tok::identifier) && spell_name(context, at - 1).empty() ? "" : "::";
    default:
      return word.text;
  }
}

bool has_spelling(const Context& context, Span span) {
  for (unsigned at = span.first; at <= span.last; ++at) {
    const Word& word = context.words[at];
    const std::string& name = word.text;
    if (word.is(tok::kw_double)) return false;
    if (!word.is(tok::identifier) || context.declared.contains(name) ||
        context.words[at - 1].is(tok::period) ||
        llvm::is_contained<StringRef>({"std", "cuda", "value", "type"}, name)) {
      continue;
    }
    if (!is_metal_name(name) && !is_metal_type(name) && !is_type_alias(name) &&
        !is_helper("std::" + name) && !is_helper("cuda::" + name)) {
      return false;
    }
  }
  return true;
}

std::string resolve_marks(Context& context, StringRef text) {
  std::string result;
  while (!text.empty()) {
    const char each = text.front();
    text = text.drop_front();
    if (unsigned word = 0; each == mark::word && !text.consumeInteger(10, word)) {
      text = text.drop_front();
      result += resolve_marks(context, spell(context, word));
    } else if (each != mark::packed) {
      result += each;
    } else if (context.packs_triples) {
      result += "packed_";
    }
  }
  return result;
}

}  // namespace crosswarp::translation
