#include "compiler/translate/spelling.hpp"

#include <fmt/core.h>
#include <llvm/Support/Regex.h>

#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {
namespace {

using llvm::StringRef;

std::string without_long_long(std::string text) {
  static const llvm::Regex suffix("([0-9a-fA-F][uU]?[lL])[lL]");
  while (suffix.match(text)) text = suffix.sub("\\1", text);
  return text;
}

std::optional<std::string> by_rule(Context& context, const Word& word) {
  const std::optional<Rule> rule = rule_for_word(word.text);
  if (!rule) return std::nullopt;
  if (rule->is_refusal) context.refuse(word.location, rule->text);
  if (word.text.starts_with("DBL_") || word.text.starts_with("double"))
    context.meet_double(word.location);
  return rule->text;
}

std::string spell_name(Context& context, unsigned at) {
  const Words& words = context.words;
  const Word& word = words[at];
  const auto is_scope = [&](unsigned place, StringRef name) {
    return words[place].text == name && words[place + 1].is(tok::coloncolon);
  };
  if (is_scope(at, "cuda") && is_scope(at + 2, "std")) return "";
  if (is_scope(at, "std"))
    return StringRef(words[at + 2].text).ends_with("_t") && !is_metal_name(words[at + 2].text)
               ? ""
               : "metal";
  if ((is_scope(at, "cuda") || is_scope(at, "thrust")) && !context.declared.contains(word.text) &&
      !is_helper(words[at + 2].text)) {
    context.refuse(
        word.location,
        fmt::format("'{}::{}' has no counterpart in Metal; use plain types, CUDA's atomic "
                    "functions and __syncthreads()",
                    word.text, words[at + 2].text));
  }
  const bool is_users = context.declared.contains(word.text);
  if (is_scope(at - 2, "std") && !is_metal_name(word.text) &&
      !StringRef(word.text).ends_with("_t")) {
    context.refuse(
        word.location,
        fmt::format("'std::{}' has no counterpart in Metal; write it yourself", word.text));
  }
  if (is_metal_keyword(word.text)) return allowed_name(word.text);
  if (is_metal_type(word.text) && context.values.contains(at) && is_users) return word.text + '_';
  if (words[at - 1].is(tok::period, tok::arrow) || context.values.contains(at)) return word.text;
  if (!is_users) return by_rule(context, word).value_or(word.text);
  const bool is_ambiguous = context.global_types.contains(word.text) && is_metal_name(word.text) &&
                            !context.declaring.contains(at) &&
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
      return without_long_long(word.text);
    case tok::kw_double:
      context.meet_double(word.location);
      return "float";
    case tok::kw_long:
      return words[at - 1].is(tok::kw_long) || words[at + 1].is(tok::kw_double) ? "" : "long";
    case tok::kw_restrict:
    case tok::kw_register:
    case tok::kw___noinline__:
      return "";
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
