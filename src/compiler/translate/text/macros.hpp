// Keeps the user's macros. An edit goes into a macro's definition or arguments if every use agrees
// on it; a use that does not agree is written out.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/translate/text/layout.hpp"

namespace crosswarp::translation {

/// A word of the output.
struct Entry {
  unsigned word = 0;
  std::string before;
  std::string text;
  std::string after;

  std::string whole() const { return before + text + after; }
};

/// The entries that come from one item.
struct Run {
  std::size_t item = 0;
  std::vector<Entry> entries;
  bool is_expanded = false;
  std::string before{};  ///< These stand around the use of a macro that is kept.
  std::string after{};
};

/// Whether it defines `uint` or the like as what that is in Metal.
bool repeats_metal(const Aside& definition);

class Macros {
 public:
  /// Decides which of the runs are expanded.
  Macros(const Words& words, const std::vector<Item>& items, std::vector<Run>& runs);

  /// A macro gets another name where it would replace a name that we wrote.
  llvm::StringRef name_of(llvm::StringRef macro) const;

  /// A definition, or a use, with the edits that fall in it.
  std::string edited(llvm::StringRef text, clang::SourceLocation start) const;

 private:
  struct Change {
    std::size_t length;
    std::string text;
  };

  bool can_keep(Run& run, const Item& item) const;
  bool keeps_brackets_paired(const Run& run) const;
  bool collect_changes(const std::vector<Item>& items, std::vector<Run>& runs);
  void rename_captors(const std::vector<Item>& items, const std::vector<Run>& runs);

  const Words& words_;
  llvm::StringMap<std::string> new_names_;
  std::map<clang::SourceLocation, Change> changes_;
};

}  // namespace crosswarp::translation
