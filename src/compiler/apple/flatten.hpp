// Apple's compiler takes one text and opens no file, so a source's includes are put in their
// places. Macros, conditions and pragmas stay as they were written, and lines keep their numbers.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/front/clang_run.hpp"

namespace crosswarp::apple {

/// Changes to the text of the files that were read.
struct Edits {
  std::map<clang::SourceLocation, std::string> insertions;  ///< Before that character.
  std::vector<clang::SourceRange> removals;  ///< The end is excluded. Directives in them stay.
};

/// Writes one text, in which each header of kernel_lib/apple appears at most once.
class Flattener {
 public:
  /// `found` has the paths of the files that the source asked about and that exist.
  Flattener(const front::ClangRun& clang, std::vector<std::string> found);

  /// Whether the source includes that header of the library, such as "crosswarp/launch.h".
  bool includes(llvm::StringRef header) const;

  /// `path` is relative to kernel_lib.
  void add_header(llvm::StringRef path);
  void add_source(const Edits& edits);

  std::string text;

 private:
  struct Directive;

  std::vector<Directive> directives_of(clang::FileID file) const;
  void add_file(clang::FileID file, const Edits& edits, bool is_removed);
  void add_include(const Directive& directive, clang::FileID file, const Edits& edits,
                   bool is_removed);
  void add_condition(llvm::StringRef directive);
  void add_line_mark(clang::SourceLocation where);

  const front::ClangRun& clang_;
  const clang::SourceManager& sources_;
  const std::vector<std::string> found_;
  std::map<clang::SourceLocation, clang::FileID> entered_;  // By the place of the #include.
  std::set<std::string, std::less<>> file_names_;           // Theirs, without folders.
  std::set<std::string, std::less<>> headers_;
};

}  // namespace crosswarp::apple
