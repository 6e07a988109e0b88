#include "compiler/translate/text/words.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::translation {
namespace {

using clang::SourceLocation;

bool is_users(const clang::SourceManager& sources, SourceLocation spelling) {
  return !sources.isWrittenInScratchSpace(spelling) && !front::is_in_library(sources, spelling);
}

// The outermost use of a library macro, in the user's own text, that a token comes from.
clang::SourceRange library_use(const clang::SourceManager& sources, SourceLocation where) {
  if (where.isFileID()) return {};
  const clang::SourceRange use = sources.getImmediateExpansionRange(where).getAsRange();
  const clang::SourceRange outer = library_use(sources, use.getBegin());
  if (outer.isValid()) return outer;
  if (sources.isMacroArgExpansion(where)) {
    return library_use(sources, sources.getImmediateSpellingLoc(where));
  }
  const SourceLocation spelling = sources.getSpellingLoc(where);
  const bool is_ours = !sources.isWrittenInScratchSpace(spelling) && !is_users(sources, spelling);
  return is_ours ? use : clang::SourceRange();
}

}  // namespace

Words::Words(front::TokenSpan tokens, const clang::Preprocessor& preprocessor)
    : sources(preprocessor.getSourceManager()) {
  for (const front::Token& token : tokens) {
    if (token.isAnnotation() || !is_users(sources, sources.getExpansionLoc(token.getLocation()))) {
      continue;
    }
    Word word{.kind = token.getKind(),
              .text = preprocessor.getSpelling(token),
              .location = token.getLocation(),
              .spelling = sources.getSpellingLoc(token.getLocation()),
              .has_space_before = token.hasLeadingSpace() || token.isAtStartOfLine()};
    if (const clang::SourceRange use = library_use(sources, word.location); use.isValid()) {
      if (words_.empty() || words_.back().location != use.getBegin()) {
        const SourceLocation start = sources.getSpellingLoc(use.getBegin());
        const auto range =
            clang::CharSourceRange::getTokenRange(start, sources.getSpellingLoc(use.getEnd()));
        words_.push_back(
            {.text = clang::Lexer::getSourceText(range, sources, preprocessor.getLangOpts()).str(),
             .location = use.getBegin(),
             .spelling = is_users(sources, start) ? start : SourceLocation(),
             .has_space_before = word.has_space_before,
             .is_library_macro = true});
      } else if (word.has_space_before) {
        words_.back().expansion += ' ';
      }
      words_.back().expansion += word.text;
    } else {
      if (!is_users(sources, word.spelling) || token.needsCleaning()) word.spelling = {};
      words_.push_back(std::move(word));
    }
    indices_[token.getLocation()] = size() - 1;
  }
}

std::optional<unsigned> Words::find(SourceLocation where) const {
  if (where.isInvalid()) return std::nullopt;
  if (const auto found = indices_.find(where); found != indices_.end()) return found->second;
  // Clang splits `>>` where it closes two lists.
  if (where.isMacroID() && !sources.getImmediateExpansionRange(where).isTokenRange()) {
    where = sources.getImmediateExpansionRange(where).getBegin();
  }
  for (const int back : {0, -1, -2}) {
    const auto found = indices_.find(where.getLocWithOffset(back));
    if (found != indices_.end() && words_[found->second].text.starts_with(">>")) {
      return found->second;
    }
  }
  return std::nullopt;
}

unsigned Words::at(SourceLocation where) const {
  if (const std::optional<unsigned> index = find(where)) return *index;
  front::fail_at(sources, where, "this has no translation to Metal; write it in a plainer way");
}

std::optional<Span> Words::of(front::TokenSpan tokens) const {
  std::optional<Span> span;
  for (const front::Token& token : tokens) {
    const auto found = token.isAnnotation() ? indices_.end() : indices_.find(token.getLocation());
    if (found != indices_.end()) span = {span ? span->first : found->second, found->second};
  }
  return span;
}

unsigned Words::partner(unsigned bracket) const {
  const auto change = [&](unsigned at) {
    return words_[at].is(tok::l_paren, tok::l_square, tok::l_brace) -
           words_[at].is(tok::r_paren, tok::r_square, tok::r_brace);
  };
  const int step = change(bracket);
  for (int depth = step; depth != 0 && bracket + step < size(); depth += change(bracket)) {
    bracket += step;
  }
  return bracket;
}

Edit& Edits::note(unsigned word, char how, const std::string& text, Need need) {
  Edit& edit = edits_[word];
  if (need == Need::essential) edit.essence += how + text;
  edit.has_extras |= need == Need::extra;
  return edit;
}

void Edits::prepend(unsigned word, const std::string& text, Need need) {
  note(word, '<', text, need).before += text;
}

void Edits::append(unsigned word, const std::string& text, Need need) {
  note(word, '>', text, need).after.insert(0, text);
}

void Edits::wrap(Span span, const std::string& before, const std::string& after, Need need) {
  prepend(span.first, before, need);
  append(span.last, after, need);
}

void Edits::replace(unsigned word, const std::string& text, Need need) {
  note(word, '=', text, need).text = text;
}

void Edits::replace(Span span, const std::string& text) {
  for (unsigned at = span.first; at <= span.last; ++at) replace(at, at == span.first ? text : "");
}

void Edits::overwrite(Span span, const std::string& text) {
  edits_.erase(edits_.lower_bound(span.first), edits_.upper_bound(span.last));
  replace(span, text);
}

void Edits::add(const Edits& other, Span span) {
  for (const auto& [at, edit] : other.within(span).edits_) {
    wrap({at, at}, edit.before, edit.after);
    if (edit.text) replace(at, *edit.text);
  }
}

const Edit* Edits::find(unsigned word) const {
  const auto found = edits_.find(word);
  return found == edits_.end() ? nullptr : &found->second;
}

Edits Edits::within(Span span) const {
  Edits part;
  part.edits_.insert(edits_.lower_bound(span.first), edits_.upper_bound(span.last));
  return part;
}

std::string Edits::copy(const Words& words, Span span) const {
  std::string text;
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (!text.empty() && words[at].has_space_before) text += ' ';
    const Edit* edit = find(at);
    const std::string own = fmt::format("{0}{1}{0}", mark::word, at);
    text += edit ? edit->before + edit->text.value_or(own) + edit->after : own;
  }
  return text;
}

bool Edits::has_seen(unsigned word) const {
  return llvm::none_of(discarded, [&](Span span) { return span.holds(word); });
}

bool Edits::agrees(const Edits& other, Span span) const {
  const auto essence = [](const Edit* edit) { return edit ? llvm::StringRef(edit->essence) : ""; };
  for (unsigned at = span.first; at <= span.last; ++at) {
    if (essence(find(at)) != essence(other.find(at))) return false;
  }
  return true;
}

std::optional<unsigned> Edits::merge(const Edits& other, Span span) {
  static const Edit none;
  std::vector<std::pair<unsigned, const Edit*>> taken;
  for (unsigned at = span.first; at <= span.last; ++at) {
    const Edit* mine = find(at);
    const Edit* theirs = other.find(at);
    if ((!mine && !theirs) || !other.has_seen(at)) continue;
    if (!mine) mine = &none;
    if (!theirs) theirs = &none;
    if (has_seen(at)) {
      const bool is_same = std::tie(mine->before, mine->text, mine->after) ==
                           std::tie(theirs->before, theirs->text, theirs->after);
      if (is_same) continue;
      if (mine->essence != theirs->essence || mine->has_extras == theirs->has_extras) return at;
      if (mine->has_extras) continue;
    }
    taken.emplace_back(at, theirs);
  }
  for (const auto& [at, edit] : taken) edits_[at] = *edit;
  std::vector<Span> unseen;
  for (const Span mine : discarded) {
    for (const Span theirs : other.discarded) {
      if (theirs.holds(mine.first) && theirs.holds(mine.last)) {
        unseen.push_back(mine);
      } else if (mine.holds(theirs.first)) {
        unseen.push_back(theirs);
      }
    }
  }
  discarded = std::move(unseen);
  return std::nullopt;
}

void for_each_name(llvm::StringRef code, llvm::function_ref<void(llvm::StringRef)> take) {
  const auto is_in_name = [](char each) { return clang::isAsciiIdentifierContinue(each, true); };
  while (!code.empty()) {
    if (code.consume_front("//")) {
      code = code.split('\n').second;
    } else if (code.consume_front("/*")) {
      code = code.split("*/").second;
    } else if (code.consume_front("'\"") || code.consume_front("'\\\"")) {
      continue;
    } else if (code.consume_front("\"")) {
      while (!code.empty() && code.front() != '"') code = code.substr(code.front() == '\\' ? 2 : 1);
      code = code.substr(1);
    } else {
      const llvm::StringRef name = code.take_while(is_in_name);
      if (!name.empty() && !clang::isDigit(name.front())) take(name);
      code = code.drop_front(std::max<std::size_t>(name.size(), 1));
    }
  }
}

std::string renamed(llvm::StringRef code, const llvm::StringMap<std::string>& new_names) {
  std::string result;
  const char* done = code.begin();
  for_each_name(code, [&](llvm::StringRef name) {
    const auto found = new_names.find(name);
    if (found == new_names.end()) return;
    result.append(done, name.begin()).append(found->second);
    done = name.end();
  });
  return result.append(done, code.end());
}

}  // namespace crosswarp::translation
