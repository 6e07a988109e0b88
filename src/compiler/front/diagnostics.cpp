#include "compiler/front/diagnostics.hpp"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/Support/JSON.h>

#include "compiler/ir/refusal.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::front {
namespace {

constexpr std::size_t max_problems_shown = 5;
constexpr std::size_t max_notes_shown = 6;
constexpr std::size_t max_message_bytes = 1000;
constexpr std::size_t context_bytes = 120;

bool is_continuation_byte(char byte) { return (byte & 0xc0) == 0x80; }

// The text of a line, before and from a location.
std::pair<llvm::StringRef, llvm::StringRef> line_around(const clang::SourceManager& sources,
                                                        clang::SourceLocation where) {
  const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(where));
  const llvm::StringRef text = sources.getBufferData(file);
  const std::size_t start = text.take_front(offset).find_last_of("\r\n") + 1;
  return {text.slice(start, offset), text.slice(offset, text.find_first_of("\r\n", offset))};
}

std::string describe(const clang::SourceManager& sources, const char* kind, const Remark& remark) {
  std::string text =
      fmt::format("{}: {}: {}\n", location_text(sources, remark.where), kind, remark.text);
  if (remark.where.isInvalid()) return text;
  auto [before, after] = line_around(sources, remark.where);
  before = before.take_back(context_bytes).drop_while(is_continuation_byte);
  std::string margin;
  for (const char byte : before) {
    if (!is_continuation_byte(byte)) margin += byte == '\t' ? '\t' : ' ';
  }
  return text + fmt::format("  {}{}\n  {}^\n", before.str(), after.take_front(context_bytes).str(),
                            margin);
}

std::string describe(const clang::SourceManager& sources, Problem problem) {
  std::erase_if(problem.notes, [&](const Remark& note) {
    return note.where.isInvalid() || is_in_library(sources, note.where);
  });
  Remark& error = problem.error;
  if (is_in_library(sources, error.where) && !problem.notes.empty()) {
    error.where = problem.notes.front().where;
    problem.notes.erase(problem.notes.begin());
  }
  const clang::SourceLocation written = sources.getSpellingLoc(error.where);
  if (written != sources.getFileLoc(error.where) && !is_in_library(sources, written) &&
      !sources.isWrittenInScratchSpace(written)) {
    problem.notes.insert(problem.notes.begin(), {written, "in this macro"});
  }
  std::string text = describe(sources, "error", error);
  for (const Remark& note : llvm::ArrayRef(problem.notes).take_front(max_notes_shown)) {
    text += describe(sources, "note", note);
  }
  return text;
}

// Clang's advice names its own options, which our users cannot give.
bool is_advice_on_options(unsigned id) {
  return id == clang::diag::note_template_recursion_depth ||
         id == clang::diag::note_bracket_depth || id == clang::diag::fatal_too_many_errors;
}

// Of a failed static_assert in our headers, only our own message means anything to the user.
std::string message_of(const clang::Diagnostic& diagnostic) {
  if (diagnostic.getID() == clang::diag::err_static_assert_requirement_failed &&
      is_in_library(diagnostic.getSourceManager(), diagnostic.getLocation()) &&
      !diagnostic.getArgStdStr(2).empty()) {
    return diagnostic.getArgStdStr(2);
  }
  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  if (diagnostic.getID() == clang::diag::err_pp_file_not_found) {
    text += "; add the folder that this path starts from to `include_dirs` (-I for the command)";
  }
  return text.substr(0, max_message_bytes).split("; use -fconstexpr-steps").first.str();
}

}  // namespace

void ProblemCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                        const clang::Diagnostic& diagnostic) {
  if (is_advice_on_options(diagnostic.getID())) return;
  const auto remark = [&]() -> Remark {
    const std::string text = message_of(diagnostic);
    return {diagnostic.getLocation(), wording_.reword ? wording_.reword(text) : text};
  };
  if (level == clang::DiagnosticsEngine::Note) {
    if (last_was_error_) problems.back().notes.push_back(remark());
    return;
  }
  last_was_error_ = level >= clang::DiagnosticsEngine::Error;
  if (!last_was_error_) {
    clang::DiagnosticIDs& known = *diagnostic.getDiags()->getDiagnosticIDs();
    warnings.push_back({remark(), known.getWarningOptionForDiag(diagnostic.getID())});
    return;
  }
  Problem& problem = problems.emplace_back(Problem{.error = remark(), .id = diagnostic.getID()});
  if (wording_.remedies_for) problem.remedies = wording_.remedies_for(diagnostic);
  if (requests) problem.requests = requests();
}

bool is_in_library(const clang::SourceManager& sources, clang::SourceLocation where) {
  return where.isValid() &&
         sources.getFilename(sources.getFileLoc(where)).starts_with(ir::library_root);
}

std::string location_text(const clang::SourceManager& sources, clang::SourceLocation where) {
  if (where.isInvalid()) where = sources.getLocForStartOfFile(sources.getMainFileID());
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(where));
  const llvm::StringRef before = line_around(sources, where).first;
  return fmt::format("{}:{}:{}", presumed.getFilename(), presumed.getLine(),
                     before.size() - llvm::count_if(before, is_continuation_byte) + 1);
}

std::string describe(const clang::SourceManager& sources, std::span<const Problem> problems) {
  std::string text;
  for (const Problem& problem : problems.first(std::min(problems.size(), max_problems_shown))) {
    // Clang gives the way into our headers only with the first error there; the rest follow from
    // it.
    const bool follows_on = !text.empty() && is_in_library(sources, problem.error.where) &&
                            llvm::all_of(problem.notes, [&](const Remark& note) {
                              return is_in_library(sources, note.where);
                            });
    if (!follows_on) text += describe(sources, problem);
  }
  if (problems.size() > max_problems_shown) text += "and more errors after these\n";
  text.pop_back();
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

void fail_at(const clang::SourceManager& sources, clang::SourceLocation where,
             std::string message) {
  const Problem problem{{where, std::move(message)}};
  throw CompileError(describe(sources, {&problem, 1}));
}

}  // namespace crosswarp::front
