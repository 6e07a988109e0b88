#include "compiler/apple/edits.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>

namespace crosswarp::apple {
namespace {

using clang::SourceLocation;
using front::TokenSpan;
using front::word_of;
namespace tok = clang::tok;

SourceLocation after_token(const front::ClangRun& clang, SourceLocation start) {
  return start.getLocWithOffset(static_cast<int>(
      clang::Lexer::MeasureTokenLength(start, clang.sources(), clang.context().getLangOpts())));
}

/// The text that gave the tokens, with whole uses of macros.
clang::SourceRange text_range(const front::ClangRun& clang, TokenSpan tokens) {
  const clang::SourceManager& sources = clang.sources();
  return {sources.getExpansionLoc(tokens.front().getLocation()),
          after_token(clang, sources.getExpansionRange(tokens.back().getLocation()).getEnd())};
}

/// The first argument of the call whose parenthesis is at `opening`, if it names a kernel.
TokenSpan kernel_argument(TokenSpan tokens, std::size_t opening, const llvm::StringSet<>& kernels) {
  const std::size_t start = opening + 1;
  std::size_t end = start;
  while (front::token_at(tokens, end).isOneOf(tok::identifier, tok::coloncolon)) ++end;
  if (end == start || !kernels.contains(word_of(tokens[end - 1]))) return {};
  for (int depth = 0; end < tokens.size() && (depth > 0 || tokens[end].is(tok::less));) {
    depth += front::angle_depth_change(tokens[end]);
    end = front::after_group(tokens, end);
  }
  return tokens.slice(start, end - start);
}

}  // namespace

void remove_declarations(const front::ClangRun& clang,
                         std::span<const metal::Declaration> declarations,
                         const std::vector<bool>& kept, Edits& edits) {
  const clang::SourceManager& sources = clang.sources();
  clang::SourceRange run;
  bool keeps_run = true;
  const auto end_run = [&] {
    if (!keeps_run && sources.isWrittenInSameFile(run.getBegin(), run.getEnd())) {
      edits.removals.push_back(run);
    }
  };
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const TokenSpan tokens = declarations[index].tokens;
    const clang::SourceRange range = text_range(clang, tokens);
    const bool continues_run = run.isValid() && range.getBegin() < run.getEnd() &&
                               sources.isWrittenInSameFile(range.getBegin(), run.getEnd());
    if (!continues_run) {
      end_run();
      run = range;
      keeps_run = false;
    }
    run.setEnd(range.getEnd());
    const bool is_empty = tokens.size() == 1 && tokens.front().is(tok::semi);
    keeps_run |= kept[index] && !is_empty;
  }
  end_run();
}

void mark_launched_kernels(const front::ClangRun& clang,
                           std::span<const metal::Declaration> declarations, Edits& edits) {
  const clang::SourceManager& sources = clang.sources();
  llvm::StringSet<> kernels;
  for (const metal::Declaration& declaration : declarations) {
    if (!declaration.function.empty()) kernels.insert(declaration.function);
  }
  for (const metal::Declaration& declaration : declarations) {
    const TokenSpan tokens = declaration.tokens;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      if (tokens[at + 1].isNot(tok::l_paren) ||
          !llvm::is_contained(
              {"launch", "best_group_size", "resident_groups", "__cw_launch_checked"},
              word_of(tokens[at]))) {
        continue;
      }
      const bool has_ampersand = front::token_at(tokens, at + 2).is(tok::amp);
      const TokenSpan name = kernel_argument(tokens, at + 1 + has_ampersand, kernels);
      if (name.empty()) continue;
      const SourceLocation start = sources.getSpellingLoc(name.front().getLocation());
      edits.insertions[start] = "CROSSWARP_KERNEL(";
      edits.insertions[after_token(clang, sources.getSpellingLoc(name.back().getLocation()))] = ")";
      if (!has_ampersand) continue;
      const SourceLocation ampersand = sources.getSpellingLoc(tokens[at + 2].getLocation());
      edits.removals.emplace_back(ampersand, ampersand.getLocWithOffset(1));
    }
  }
}

}  // namespace crosswarp::apple
