// The preprocessed source as the user wrote it, and changes to it.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/front/tokens.hpp"

namespace crosswarp::translation {

namespace tok = clang::tok;

/// A token, or a whole use of one of the library's macros, such as `__global__`.
struct Word {
  tok::TokenKind kind = tok::unknown;
  std::string text;
  clang::SourceLocation location;
  clang::SourceLocation spelling;  ///< Where its text stands. Invalid if it was pasted together.
  bool has_space_before = false;
  bool is_library_macro = false;
  std::string expansion{};  ///< Of the library's macro.

  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
};

/// From `first` to `last`, which is included.
struct Span {
  unsigned first = 0;
  unsigned last = 0;

  bool holds(unsigned word) const { return word >= first && word <= last; }
};

class Words {
 public:
  Words(front::TokenSpan tokens, const clang::Preprocessor& preprocessor);

  /// Beyond either end there is an empty word.
  const Word& operator[](unsigned index) const { return index < size() ? words_[index] : none_; }
  unsigned size() const { return words_.size(); }

  std::optional<unsigned> find(clang::SourceLocation where) const;

  /// These throw a CompileError for a place that is in no word.
  unsigned at(clang::SourceLocation where) const;
  Span of(clang::SourceRange range) const { return {at(range.getBegin()), at(range.getEnd())}; }

  /// None if no word is among them.
  std::optional<Span> of(front::TokenSpan tokens) const;

  /// The other one of a pair of brackets.
  unsigned partner(unsigned bracket) const;

  const clang::SourceManager& sources;

 private:
  std::vector<Word> words_;
  llvm::DenseMap<clang::SourceLocation, unsigned> indices_;
  Word none_;
};

/// Characters that stand for what is not known until the text is printed.
namespace mark {
inline constexpr char word = '\1';       ///< Around a word's index: that word, translated.
inline constexpr char packed = '\2';     ///< "packed_", if vectors of three must be.
inline constexpr char new_line = '\3';   ///< A new line, aligned with the open parenthesis.
inline constexpr char statement = '\4';  ///< A new line, indented as the next one is.
}  // namespace mark

struct Edit {
  std::string before;
  std::optional<std::string> text;
  std::string after;
  std::string essence;  ///< What every instantiation of a template must agree on.
  bool has_extras = false;
};

class Edits {
 public:
  /// An `extra` is needed by this instantiation, and harmless to the others.
  enum class Need : std::uint8_t { essential, extra };

  /// Later additions go closer to the word, so outer expressions must be edited first.
  void prepend(unsigned word, const std::string& text, Need need = Need::essential);
  void append(unsigned word, const std::string& text, Need need = Need::essential);
  void wrap(Span span, const std::string& before, const std::string& after,
            Need need = Need::essential);

  void replace(unsigned word, const std::string& text, Need need = Need::essential);
  void replace(Span span, const std::string& text);

  /// Also forgets what was added to the words.
  void overwrite(Span span, const std::string& text);

  /// Makes the other's edits within `span` too, closer to the words.
  void add(const Edits& other, Span span);

  /// The words as they are edited so far, on one line.
  std::string copy(const Words& words, Span span) const;

  /// Takes in another instantiation's edits within `span`. Returns a word on which they disagree,
  /// and then changes nothing.
  std::optional<unsigned> merge(const Edits& other, Span span);

  /// Whether the two have the same essential edits there.
  bool agrees(const Edits& other, Span span) const;

  const Edit* find(unsigned word) const;
  Edits within(Span span) const;

  std::vector<Span> discarded;  ///< Branches of `if constexpr`, which were not seen.

 private:
  Edit& note(unsigned word, char how, const std::string& text, Need need);
  bool has_seen(unsigned word) const;

  std::map<unsigned, Edit> edits_;
};

/// Calls `take` with each name in some Metal, but for those in comments and strings.
void for_each_name(llvm::StringRef code, llvm::function_ref<void(llvm::StringRef)> take);

/// The same code, with some of those names replaced.
std::string renamed(llvm::StringRef code, const llvm::StringMap<std::string>& new_names);

}  // namespace crosswarp::translation
