#include "compiler/apple/flatten.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "compiler/embedded_files.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::apple {
namespace {

using clang::FileID;
using clang::SourceLocation;
using llvm::StringRef;
namespace tok = clang::tok;

std::optional<StringRef> library_file(StringRef path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (StringRef(file.path) == path) return file.contents;
  }
  return std::nullopt;
}

bool is_apples_header(StringRef name) {
  return name.starts_with("metal_") || name.starts_with("simd/") ||
         name.starts_with("MetalPerformancePrimitives/");
}

/// What stands between the first pair of quotes or angle brackets; empty if there is none.
StringRef header_named_in(StringRef text) {
  const std::size_t start = text.find_first_of("<\"");
  if (start == StringRef::npos) return "";
  return text.slice(start + 1, text.find_first_of(">\"", start + 1));
}

StringRef name_of(const clang::SourceManager& sources, FileID file) {
  return sources.getFileEntryRefForID(file)->getName();
}

}  // namespace

struct Flattener::Directive {
  unsigned start;
  unsigned end;  ///< After its last token.
  StringRef text;
  StringRef word;
  StringRef operand;  ///< The word after that.
};

Flattener::Flattener(const front::ClangRun& clang, std::vector<std::string> found)
    : clang_(clang), sources_(clang.sources()), found_(std::move(found)) {
  for (unsigned index = 1; index < sources_.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(index);
    if (!entry.isFile() || entry.getFile().getIncludeLoc().isInvalid()) continue;
    const FileID file = sources_.getFileID(SourceLocation::getFromRawEncoding(entry.getOffset()));
    if (!sources_.getFileEntryRefForID(file)) continue;
    entered_.emplace(sources_.getExpansionLoc(entry.getFile().getIncludeLoc()), file);
    file_names_.emplace(llvm::sys::path::filename(name_of(sources_, file)));
  }
}

bool Flattener::includes(StringRef header) const {
  return llvm::any_of(llvm::make_second_range(entered_), [&](FileID file) {
    return name_of(sources_, file) == ir::library_root + header.str();
  });
}

void Flattener::add_header(StringRef path) {
  if (!headers_.emplace(path).second) return;
  const std::optional<StringRef> contents = library_file(path);
  if (!contents) ir::internal_error(fmt::format("the library has no {}", path.str()));
  unsigned number = 1;
  const auto mark_line = [&] { text += fmt::format("#line {} \"<{}>\"\n", number, path.str()); };
  mark_line();
  for (const StringRef line : llvm::split(*contents, '\n')) {
    ++number;
    if (line.starts_with("#include")) {
      add_header(header_named_in(line));
      mark_line();
    } else {
      text.append(line == "#pragma once" ? "" : line).push_back('\n');
    }
  }
}

void Flattener::add_source(const Edits& edits) { add_file(sources_.getMainFileID(), edits, false); }

std::vector<Flattener::Directive> Flattener::directives_of(FileID file) const {
  const StringRef buffer = sources_.getBufferData(file);
  clang::Lexer lexer(file, sources_.getBufferOrFake(file), sources_,
                     clang_.context().getLangOpts());
  std::vector<Directive> directives;
  unsigned count = 0;  // Of the directive's tokens so far; 0 outside one.
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    const unsigned start = sources_.getFileOffset(token.getLocation());
    if (token.isAtStartOfLine()) {
      count = 0;
      if (token.isNot(tok::hash)) continue;
      directives.push_back({start, start, {}, {}, {}});
    } else if (count == 0) {
      continue;
    }
    Directive& directive = directives.back();
    directive.end = start + token.getLength();
    directive.text = buffer.slice(directive.start, directive.end);
    if (++count == 2) directive.word = buffer.slice(start, directive.end);
    if (count == 3) directive.operand = buffer.slice(start, directive.end);
  }
  return directives;
}

void Flattener::add_line_mark(SourceLocation where) {
  const clang::PresumedLoc place = sources_.getPresumedLoc(where);
  text += fmt::format("\n#line {} \"", place.getLine());
  for (const char character : StringRef(place.getFilename())) {
    if (character == '"' || character == '\\') text += '\\';
    text += character == '\n' || character == '\r' ? ' ' : character;
  }
  text += "\"\n";
}

void Flattener::add_file(FileID file, const Edits& edits, bool is_removed) {
  const StringRef buffer = sources_.getBufferData(file);
  const SourceLocation origin = sources_.getLocForStartOfFile(file);
  std::vector<bool> removed(buffer.size() + 1, is_removed);
  for (const clang::SourceRange range : edits.removals) {
    if (sources_.getFileID(range.getBegin()) != file) continue;
    std::fill(removed.begin() + sources_.getFileOffset(range.getBegin()),
              removed.begin() + sources_.getFileOffset(range.getEnd()), true);
  }
  auto insertion = edits.insertions.lower_bound(origin);
  const auto copy = [&](unsigned from, unsigned to, bool may_remove) {
    for (unsigned at = from; at <= to; ++at) {
      const SourceLocation here = origin.getLocWithOffset(static_cast<int>(at));
      const bool is_gone = may_remove && removed[at];
      for (; insertion != edits.insertions.end() && insertion->first <= here; ++insertion) {
        if (!is_gone && insertion->first == here) text += insertion->second;
      }
      if (at < to && (!is_gone || buffer[at] == '\n')) text += buffer[at];
    }
  };

  add_line_mark(origin);
  unsigned done = 0;
  for (const Directive& directive : directives_of(file)) {
    copy(done, directive.start, true);
    done = directive.end;
    if (llvm::is_contained({"include", "import", "include_next"}, directive.word)) {
      add_include(directive, file, edits, removed[directive.start]);
    } else if (directive.word == "if" || directive.word == "elif") {
      add_condition(directive.text);
    } else if (directive.word != "pragma" || directive.operand != "once") {
      copy(directive.start, directive.end, false);
    }
  }
  copy(done, buffer.size(), true);
  text += "\n\n";  // A backslash at the end swallows one line.
}

void Flattener::add_include(const Directive& directive, FileID file, const Edits& edits,
                            bool is_removed) {
  const SourceLocation start = sources_.getComposedLoc(file, directive.start);
  const SourceLocation end = sources_.getComposedLoc(file, directive.end);
  const StringRef header = header_named_in(directive.text);
  const auto entered = entered_.lower_bound(start);
  if (entered == entered_.end() || entered->first > end) {
    // It was read before, or is under a false condition; Apple's compiler may find that true.
    const bool was_read = file_names_.contains(llvm::sys::path::filename(header));
    if (is_apples_header(header) || !(header.empty() || was_read || library_file(header))) {
      text += directive.text;
    }
    return;
  }
  StringRef path = name_of(sources_, entered->second);
  const bool is_ours = path.consume_front(ir::library_root);
  if (is_ours && (path.consume_front("metal/") || is_apples_header(path))) {
    text += fmt::format("#include <{}>", path.str());
    return;
  }
  const std::string substitute = "apple/" + llvm::sys::path::filename(path).str();
  if (is_ours && library_file(substitute)) {
    text += '\n';
    add_header(substitute);
  } else {
    add_file(entered->second, edits, is_removed);
  }
  add_line_mark(end);
}

/// Apple's compiler cannot see the files that were found.
void Flattener::add_condition(StringRef directive) {
  const llvm::Regex question(R"(__has_include[ \t]*\([^)]*\))");
  llvm::SmallVector<StringRef, 1> match;
  while (directive.contains("__has_include") && question.match(directive, &match)) {
    const StringRef header = header_named_in(match[0]);
    const auto is_header = [&](StringRef path) {
      return path == header || path.ends_with("/" + header.str());
    };
    const bool exists = !header.empty() && !is_apples_header(header) &&
                        (library_file(header) || llvm::any_of(found_, is_header));
    text.append(directive.begin(), match[0].begin()).append(exists ? "1" : match[0]);
    directive = directive.drop_front(match[0].end() - directive.begin());
  }
  text += directive;
}

}  // namespace crosswarp::apple
