#include "compiler/cuda/remedies.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

#include "compiler/front/diagnostics.hpp"

namespace crosswarp::cuda {
namespace {

namespace diag = clang::diag;

// To nvcc a `const float` is as good as a `const int` in a constant expression.
std::optional<std::size_t> const_to_strengthen(const Problem& problem, TokenSpan file,
                                               const clang::SourceManager& sources) {
  const auto read = llvm::find_if(problem.notes, [](const Remark& note) {
    return note.text.starts_with("read of non-constexpr variable");
  });
  if (problem.notes.end() - read < 2) return std::nullopt;
  const auto declared =
      llvm::find_if(llvm::make_range(read, problem.notes.end()),
                    [](const Remark& note) { return note.text == "declared here"; });
  if (declared == problem.notes.end()) return std::nullopt;
  const std::optional<std::size_t> name = index_of(declared->where, file, sources);
  if (!name || *name < 2 || token_at(file, *name + 1).isNot(tok::equal)) return std::nullopt;
  for (const std::size_t at : {*name - 1, *name - 2}) {
    if (file[at].is(tok::kw_const)) return at;
  }
  return std::nullopt;
}

// All of `std` is always there, and newer than many a source that says `using namespace std`.
bool clashes_with_std(const Problem& problem, const clang::SourceManager& sources) {
  return problem.id == diag::err_ambiguous_reference &&
         llvm::all_of(problem.notes, [&](const Remark& note) {
           return !note.text.starts_with("candidate") ||
                  is_in_library(sources, note.where) ==
                      llvm::StringRef(note.text).contains("'std::");
         });
}

}  // namespace

std::optional<std::size_t> index_of(clang::SourceLocation where, TokenSpan file,
                                    const clang::SourceManager& sources) {
  if (where.isInvalid() || sources.isLoadedSourceLocation(sources.getFileLoc(where))) {
    return std::nullopt;
  }
  const Token* after = std::partition_point(file.begin(), file.end(), [&](const Token& token) {
    return !sources.isBeforeInTranslationUnit(where, token.getLocation());
  });
  return after == file.begin() ? 0 : after - file.begin() - 1;
}

bool is_harmless(const Problem& problem) {
  if (problem.id == diag::err_member_extra_qualification) return true;
  return (problem.id == diag::err_goto_into_protected_scope ||
          problem.id == diag::err_switch_into_protected_scope) &&
         llvm::none_of(problem.notes, [](const Remark& note) {
           return note.text.starts_with("jump") &&
                  note.text != "jump bypasses variable initialization";
         });
}

std::optional<Edits::value_type> remedy_for(const Problem& problem, TokenSpan file,
                                            const clang::SourceManager& sources) {
  const std::optional<std::size_t> at = index_of(problem.error.where, file, sources);
  if (!at) return std::nullopt;
  // The count is only a hint.
  if (file[*at].is(tok::annot_pragma_loop_hint)) return {{*at, {1}}};
  if (problem.id == diag::err_bad_reinterpret_cast_small_int && file[*at].is(tok::l_paren)) {
    return {{after_group(file, *at) - 1, {1, ")(unsigned long)"}}};
  }
  if (clashes_with_std(problem, sources) && token_at(file, *at - 1).isNot(tok::coloncolon)) {
    return {{*at, {1, "::" + word_of(file[*at]).str()}}};
  }
  if (const auto word = const_to_strengthen(problem, file, sources)) {
    return {{*word, {1, "constexpr"}}};
  }
  return std::nullopt;
}

}  // namespace crosswarp::cuda
