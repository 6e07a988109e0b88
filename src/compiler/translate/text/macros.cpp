#include "compiler/translate/text/macros.hpp"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <utility>

#include "compiler/translate/library/library.hpp"

namespace crosswarp::translation {
namespace {

int openings(llvm::StringRef text) { return int(text.count('(')) - int(text.count(')')); }

}  // namespace

bool repeats_metal(const Aside& definition) {
  std::vector<llvm::StringRef> names;
  for_each_name(definition.text, [&](llvm::StringRef name) { names.push_back(name); });
  return is_metal_type(definition.macro) && names.size() > 3 && names[2] == "unsigned" &&
         definition.macro == "u" + names[3].str();
}

Macros::Macros(const Words& words, const std::vector<Item>& items, std::vector<Run>& runs)
    : words_(words) {
  for (Run& run : runs)
    run.is_expanded = items[run.item].is_macro && !can_keep(run, items[run.item]);
  while (!collect_changes(items, runs)) {
  }
  rename_captors(items, runs);
}

void Macros::rename_captors(const std::vector<Item>& items, const std::vector<Run>& runs) {
  llvm::StringSet<> ours{"assert", "host_name"};
  llvm::StringSet<> taken;
  llvm::StringSet<> arguments;  // Of the library's macros, which we copy as they were written.
  const auto add = [&](llvm::StringRef code, llvm::StringSet<>& names) {
    for_each_name(code, [&](llvm::StringRef name) { names.insert(name); });
  };
  for (const Run& run : runs) {
    add(run.before + ' ' + run.after, ours);
    for (const Entry& entry : run.entries) {
      const Word& word = words_[entry.word];
      add(entry.before + ' ' + entry.after, ours);
      add(entry.text, run.is_expanded || entry.text != word.text ? ours : taken);
      if (word.is_library_macro) add(llvm::StringRef(word.text).split('(').second, arguments);
    }
  }
  std::vector<const Aside*> definitions;
  for (const Item& item : items) {
    for (const Aside& aside : item.asides) {
      taken.insert(aside.macro);
      if (aside.kind == Aside::Kind::macro) definitions.push_back(&aside);
    }
  }
  for (const Aside* each : definitions) {
    if ((!ours.contains(each->macro) && !is_metal_type(each->macro)) ||
        arguments.contains(each->macro) || repeats_metal(*each)) {
      continue;
    }
    std::string name = each->macro.str() + '_';
    while (taken.contains(name) || ours.contains(name)) name += '_';
    new_names_.try_emplace(each->macro, name);
  }
}

llvm::StringRef Macros::name_of(llvm::StringRef macro) const {
  const auto found = new_names_.find(macro);
  return found == new_names_.end() ? macro : found->second;
}

bool Macros::can_keep(Run& run, const Item& item) const {
  if (run.entries.size() != item.words.last - item.words.first + 1) return false;
  bool is_pasted = false;
  bool has_changed_argument = false;
  bool is_erased = true;
  for (const Entry& entry : run.entries) {
    const Word& word = words_[entry.word];
    const bool is_changed = entry.whole() != word.text;
    if (word.spelling.isInvalid() && entry.text != word.text) return false;
    is_pasted |= word.spelling.isInvalid() && !word.is(tok::string_literal, tok::numeric_constant);
    has_changed_argument |= is_changed && words_.sources.isMacroArgExpansion(word.location);
    is_erased &= entry.text.empty();
  }
  if (is_erased || (is_pasted && has_changed_argument)) return false;

  Run outside = run;
  outside.before = std::exchange(outside.entries.front().before, {});
  outside.after = std::exchange(outside.entries.back().after, {});
  if (keeps_brackets_paired(outside)) run = std::move(outside);
  return keeps_brackets_paired(run);
}

// Each expansion of a body or of an argument has a file number of its own.
bool Macros::keeps_brackets_paired(const Run& run) const {
  std::map<clang::FileID, int> changes;
  for (const Entry& entry : run.entries) {
    const Word& word = words_[entry.word];
    if (word.spelling.isInvalid() && entry.whole() != word.text) return false;
    changes[words_.sources.getFileID(word.location)] +=
        openings(entry.whole()) - openings(word.text);
  }
  return llvm::all_of(changes, [](const auto& change) { return change.second == 0; });
}

// Returns false if it expanded some run, whose changes then must go.
bool Macros::collect_changes(const std::vector<Item>& items, std::vector<Run>& runs) {
  const auto is_kept = [&](const Run& run) { return items[run.item].is_macro && !run.is_expanded; };
  changes_.clear();
  for (const Run& run : llvm::make_filter_range(runs, is_kept)) {
    for (const Entry& entry : run.entries) {
      const Word& word = words_[entry.word];
      if (word.spelling.isInvalid()) continue;
      const auto [change, is_new] =
          changes_.try_emplace(word.spelling, Change{word.text.size(), entry.whole()});
      if (entry.whole() == word.text) change->second.text = word.text;
    }
  }
  bool is_settled = true;
  for (Run& run : llvm::make_filter_range(runs, is_kept)) {
    run.is_expanded = llvm::any_of(run.entries, [&](const Entry& entry) {
      const Word& word = words_[entry.word];
      return word.spelling.isValid() && changes_.at(word.spelling).text != entry.whole();
    });
    is_settled &= !run.is_expanded;
  }
  return is_settled;
}

std::string Macros::edited(llvm::StringRef text, clang::SourceLocation start) const {
  std::string result;
  std::size_t done = 0;
  const auto end = changes_.lower_bound(start.getLocWithOffset(text.size()));
  for (auto each = changes_.lower_bound(start); each != end; ++each) {
    const std::size_t offset = each->first.getRawEncoding() - start.getRawEncoding();
    if (offset < done) continue;
    result += renamed(text.slice(done, offset), new_names_);
    if (each->second.text.starts_with(',')) result.erase(result.find_last_not_of(' ') + 1);
    result += each->second.text;
    done = offset + each->second.length;
    const bool is_spaced = result.ends_with(' ') || result.ends_with('(');
    if (each->second.text.empty() && is_spaced && text.substr(done).starts_with(" ")) {
      ++done;
    }
  }
  result += renamed(text.substr(done), new_names_);
  std::ranges::replace(result, mark::new_line, ' ');
  std::ranges::replace(result, mark::statement, ' ');
  return result;
}

}  // namespace crosswarp::translation
