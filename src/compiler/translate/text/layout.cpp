#include "compiler/translate/text/layout.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

#include <utility>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::translation {
namespace {

using clang::SourceLocation;
using front::Token;
using Kind = Aside::Kind;

class Reader {
 public:
  Reader(const Words& words, const clang::Preprocessor& preprocessor,
         const std::vector<clang::SourceRange>& skipped)
      : words_(words), sources_(words.sources), language_(preprocessor.getLangOpts()) {
    for (const clang::SourceRange range : skipped) skipped_[range.getBegin()] = range.getEnd();
    for (unsigned index = 0; index < sources_.local_sloc_entry_size(); ++index) {
      const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(index);
      if (!entry.isFile() || entry.getFile().getIncludeLoc().isInvalid()) continue;
      const auto start = SourceLocation::getFromRawEncoding(entry.getOffset());
      if (front::is_in_library(sources_, start)) continue;
      included_[sources_.getExpansionLoc(entry.getFile().getIncludeLoc())] =
          sources_.getFileID(start);
    }
    for (unsigned index = 0; index < words.size(); ++index) {
      const SourceLocation start = sources_.getExpansionLoc(words[index].location);
      spans_.try_emplace(start, Span{index, index}).first->second.last = index;
    }
  }

  void read(clang::FileID file) {
    clang::Lexer lexer(file, sources_.getBufferOrFake(file), sources_, language_);
    lexer.SetCommentRetentionState(true);
    std::vector<Token> tokens;
    for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) tokens.push_back(token);

    bool is_heading = true;
    bool follows_item = false;
    const char* previous = nullptr;
    for (std::size_t at = 0; at < tokens.size();) {
      const Token& token = tokens[at];
      const char* start = sources_.getCharacterData(token.getLocation());
      const llvm::StringRef space = previous ? llvm::StringRef(previous, start - previous) : "\n\n";
      const bool is_directive = token.is(tok::hash) && (token.isAtStartOfLine() || !previous);
      const std::size_t end = is_directive ? after_directive(tokens, at) : after_item(tokens, at);
      previous =
          sources_.getCharacterData(tokens[end - 1].getLocation()) + tokens[end - 1].getLength();
      const llvm::StringRef text(start, previous - start);
      const auto span = spans_.find(token.getLocation());

      if (token.is(tok::comment) && follows_item && !space.contains('\n')) {
        items.back().remark = {space.begin(), space.size() + text.size()};
      } else if (token.is(tok::comment)) {
        asides_.push_back({Kind::comment, space, text, token.getLocation()});
      } else {
        if (std::exchange(is_heading, false)) mark_heading(file, is_directive, space);
        if (is_directive) {
          read_directive(llvm::ArrayRef(tokens).slice(at, end - at),
                         {Kind::macro, space, text, token.getLocation()});
        } else if (span != spans_.end()) {
          items.push_back({.asides = std::exchange(asides_, {}),
                           .space = space.contains('\n') || !lost_space_ ? space : *lost_space_,
                           .text = text,
                           .start = token.getLocation(),
                           .words = span->second,
                           .is_macro = words_[span->second.first].location.isMacroID()});
          lost_space_.reset();
        } else if (!lost_space_) {
          lost_space_ = space;
        }
      }
      follows_item = span != spans_.end();
      at = end;
    }
    drop_comments();
  }

  std::vector<Item> items;

 private:
  static std::size_t after(front::TokenSpan tokens, std::size_t at, SourceLocation last) {
    while (at < tokens.size() && tokens[at].getLocation() <= last) ++at;
    return at;
  }

  std::size_t after_item(front::TokenSpan tokens, std::size_t at) const {
    const auto span = spans_.find(tokens[at].getLocation());
    if (span == spans_.end()) return at + 1;
    const Word& word = words_[span->second.last];
    return after(tokens, at + 1,
                 word.location.isFileID() ? word.location.getLocWithOffset(word.text.size() - 1)
                                          : sources_.getExpansionRange(word.location).getEnd());
  }

  std::size_t after_directive(front::TokenSpan tokens, std::size_t at) const {
    const auto skip = skipped_.find(tokens[at++].getLocation());
    if (skip != skipped_.end()) at = after(tokens, at, skip->second.getLocWithOffset(-1));
    while (at < tokens.size() && !tokens[at].isAtStartOfLine()) ++at;
    return at;
  }

  // Comments that touch the first declaration are about that, unless a blank line follows them.
  void mark_heading(clang::FileID file, bool is_directive, llvm::StringRef space) {
    const auto starts_paragraph = [&](const Aside& aside) {
      return sources_.getFileID(aside.start) == file && aside.space.count('\n') > 1;
    };
    bool is_apart =
        space.count('\n') > 1 || (is_directive && llvm::count_if(asides_, starts_paragraph) == 1);
    for (Aside& aside : llvm::reverse(asides_)) {
      if (sources_.getFileID(aside.start) != file) break;
      if (is_apart) aside.kind = Kind::heading;
      is_apart |= aside.space.count('\n') > 1;
    }
  }

  void read_directive(front::TokenSpan tokens, Aside aside) {
    const auto name_at = [&](std::size_t at) {
      return front::token_at(tokens, at).is(tok::raw_identifier) ? tokens[at].getRawIdentifier()
                                                                 : "";
    };
    const llvm::StringRef directive = name_at(1);
    if (directive == "define" || directive == "undef") {
      aside.macro = name_at(2);
      for (Aside& earlier : llvm::reverse(asides_)) {
        if (earlier.kind != Kind::comment) break;
        earlier.macro = aside.macro;
      }
      asides_.push_back(aside);
    } else if (directive == "pragma" && (name_at(2) == "push_macro" || name_at(2) == "pop_macro")) {
      aside.macro = aside.text.split('"').second.split('"').first;
      asides_.push_back(aside);
    } else if (directive == "pragma" && (name_at(2).ends_with("unroll") || name_at(2) == "pack")) {
      aside.kind = Kind::pragma;
      asides_.push_back(aside);
    } else if (directive == "include") {
      drop_comments();
      for (const Token& token : tokens) {
        const auto file = included_.find(token.getLocation());
        if (file != included_.end()) read(file->second);
      }
    }
  }

  void drop_comments() {
    while (!asides_.empty() && asides_.back().kind == Kind::comment) asides_.pop_back();
  }

  const Words& words_;
  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  llvm::DenseMap<SourceLocation, SourceLocation> skipped_;
  llvm::DenseMap<SourceLocation, clang::FileID> included_;
  llvm::DenseMap<SourceLocation, Span> spans_;
  std::vector<Aside> asides_;
  std::optional<llvm::StringRef> lost_space_;  // Before a macro that gives nothing.
};

}  // namespace

std::vector<Item> lay_out(const Words& words, const clang::Preprocessor& preprocessor,
                          const std::vector<clang::SourceRange>& skipped) {
  Reader reader(words, preprocessor, skipped);
  reader.read(preprocessor.getPredefinesFileID());
  reader.read(words.sources.getMainFileID());
  return std::move(reader.items);
}

}  // namespace crosswarp::translation
