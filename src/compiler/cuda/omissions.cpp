#include "compiler/cuda/omissions.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/cuda/refusals.hpp"
#include "compiler/cuda/remedies.hpp"

namespace crosswarp::cuda {
namespace {

namespace diag = clang::diag;

// A pass uncovers the users of what the last one left out.
constexpr unsigned max_passes = 100;

// An error in a template is the fault of the code that asked for it: other arguments may be fine.
std::optional<std::size_t> origin_of(const Problem& problem, TokenSpan file,
                                     const clang::SourceManager& sources) {
  std::vector<clang::SourceLocation> places = problem.requests;
  places.push_back(problem.error.where);
  for (const Remark& note : problem.notes) places.push_back(note.where);
  for (const clang::SourceLocation where : places) {
    if (const auto index = index_of(where, file, sources)) return index;
  }
  return std::nullopt;
}

bool holds(TokenSpan tokens, const Token* token) {
  return token >= tokens.begin() && token < tokens.end();
}

// Whether the class's objects are the same without it.
bool is_dispensable(const Outline& member) {
  if (member.kind == Outline::Kind::function) return !member.has_keyword(tok::kw_virtual);
  return llvm::any_of(std::array{tok::kw_static, tok::kw_typedef, tok::kw_using, tok::kw_friend},
                      [&](tok::TokenKind keyword) { return member.has_keyword(keyword); });
}

// The innermost declaration around `token` that can be left out by itself.
Outline narrow(const Outline& outer, const Token* token, llvm::StringRef& owner) {
  if (outer.kind != Outline::Kind::record) return outer;
  for (const TokenSpan tokens : outer.members()) {
    if (!holds(tokens, token)) continue;
    llvm::StringRef inner_owner = outer.word;
    const Outline member = narrow(Outline(tokens), token, inner_owner);
    const bool is_in_body = member.kind == Outline::Kind::function &&
                            holds(member.tokens.drop_front(member.body), token);
    const bool is_nested_class = member.kind == Outline::Kind::record && !member.word.empty() &&
                                 member.tokens.end()[-2].is(tok::r_brace);
    if (!is_in_body && !is_nested_class && !is_dispensable(member)) break;
    owner = inner_owner;
    return member;
  }
  return outer;
}

bool takes_library_name(const Problem& problem, const clang::SourceManager& sources) {
  return problem.error.text.find("redefinition") != std::string::npos && !problem.notes.empty() &&
         is_in_library(sources, problem.notes.front().where);
}

bool is_unknown_name(const Problem& problem) {
  const llvm::StringRef text = problem.error.text;
  return text.contains("undeclared") || text.starts_with("unknown ") ||
         (text.starts_with("no ") && text.contains(" named "));
}

std::vector<llvm::StringRef> quoted_words(llvm::StringRef text) {
  std::vector<llvm::StringRef> words;
  while (!text.empty()) {
    llvm::StringRef quoted;
    std::tie(quoted, text) = text.split('\'').second.split('\'');
    while (!quoted.empty()) {
      words.push_back(
          quoted.take_while([](char each) { return clang::isAsciiIdentifierContinue(each); }));
      quoted = quoted.substr(words.back().size() + 1);
    }
  }
  return words;
}

}  // namespace

struct Omissions::Blame {
  Outline outline;
  llvm::StringRef owner;  // The class of which it is a member.
  bool is_lowered;
  std::vector<Problem> problems{};
  std::vector<const Token*> origins{};

  bool any_in(TokenSpan tokens) const {
    return llvm::any_of(origins, [&](const Token* origin) { return holds(tokens, origin); });
  }
  bool is_in_head() const { return any_in(outline.tokens.take_front(outline.body)); }
  bool is_only_a_user() const {
    return is_lowered || (outline.kind == Outline::Kind::function && !is_in_head());
  }
};

std::string Failure::message() const {
  const std::string& any_hint = cause && !cause->hint.empty() ? cause->hint : hint;
  return (cause ? cause->errors + '\n' : "") + errors + any_hint;
}

void Omissions::learn(ClangRun& clang, TokenSpan file,
                      const std::vector<Declaration>& declarations) {
  bool has_progressed = false;
  std::map<const Token*, Blame> blames;
  std::vector<llvm::StringRef> clashes;
  for (const Problem& problem : clang.problems()) {
    const std::optional<std::size_t> origin = origin_of(problem, file, clang.sources());
    if (!origin) continue;
    const Token* token = &file[*origin];
    if (const auto remedy = remedy_for(problem, file, clang.sources())) {
      has_progressed |= remedies_.insert(*remedy).second;
    }
    const Declaration& declaration = *llvm::partition_point(
        declarations, [&](const Declaration& each) { return each.tokens.end() <= token; });
    // A check of the file's settings is meant to stop it.
    if (declaration.tokens.front().is(tok::kw_static_assert) &&
        llvm::is_contained(
            {diag::err_static_assert_failed, diag::err_static_assert_requirement_failed},
            problem.id)) {
      clang.problems() = {Problem(problem)};
      clang.throw_any_problems();
    }
    if (declaration.is_scope_edge || !declaration.is_parsed) continue;
    if (takes_library_name(problem, clang.sources()) && token->is(tok::identifier) &&
        declaration.outline.kind != Outline::Kind::function && declaration.scope.empty()) {
      clashes.push_back(word_of(*token));
    }
    llvm::StringRef owner;
    const Outline outline = narrow(declaration.outline, token, owner);
    Blame& blame =
        blames.try_emplace(outline.tokens.begin(), Blame{outline, owner, declaration.is_lowered})
            .first->second;
    blame.problems.push_back(problem);
    blame.origins.push_back(token);
  }
  for (const llvm::StringRef name : clashes) has_progressed |= users_names_.insert(name).second;
  // Any other errors may have followed from those.
  if (has_progressed) return;
  // And errors in code that only uses declarations may have followed from theirs.
  for (const bool users : {false, true}) {
    if (has_progressed) break;
    for (const auto& [start, blame] : blames) {
      if (blame.is_only_a_user() == users) has_progressed |= leave_out(blame, clang, file);
    }
  }
  if (!has_progressed || ++passes_ == max_passes) clang.throw_any_problems();
}

Failure Omissions::failure_for(const Blame& blame, const ClangRun& clang, TokenSpan file) const {
  Failure failure{describe(clang.sources(), blame.problems)};
  const auto follow_from = [&](const Failure* earlier) {
    if (!earlier || failure.cause) return;
    failure.cause = earlier->cause ? earlier->cause : earlier;
    failure.is_refusal = earlier->is_refusal;
  };
  for (const Problem& problem : blame.problems) {
    const auto index = index_of(problem.error.where, file, clang.sources());
    if (const auto refusal = index ? refusal_at(file, *index) : std::nullopt) {
      return {.errors = describe(clang.sources(), {&*refusal, 1}), .is_refusal = true};
    }
    for (const llvm::StringRef word : quoted_words(problem.error.text)) {
      follow_from(missing_.lookup(word));
    }
  }
  for (const Token& token : blame.outline.tokens) follow_from(spoilt_.lookup(word_of(token)));
  if (!clang.missing_includes().empty() && llvm::any_of(blame.problems, is_unknown_name)) {
    failure.hint = fmt::format(
        "\n  hint: these includes were not found, and were skipped: {}; if the kernel needs one, "
        "add its folder to `include_dirs` (-I for the command)",
        fmt::join(clang.missing_includes(), ", "));
  }
  return failure;
}

bool Omissions::leave_out(const Blame& blame, const ClangRun& clang, TokenSpan file) {
  const Outline& outline = blame.outline;
  const std::size_t start = outline.tokens.begin() - file.begin();
  if (failure_at(start)) return false;
  const auto [entry, is_first] = left_out_.try_emplace(start);
  if (is_first) entry->second = &failures_.emplace_back(failure_for(blame, clang, file));
  const Failure* failure = entry->second;

  const bool is_function = outline.kind == Outline::Kind::function;
  const bool keeps_head = is_first && !blame.is_in_head();
  const std::size_t body_tokens = outline.tokens.size() - outline.body;
  if (keeps_head && is_function) {
    cuts_[start + outline.body] = {
        body_tokens, fmt::format("{{ ::{}({}); }}", failed_body_function, failures_.size() - 1)};

    if (outline.has_keyword(tok::kw_auto) || outline.has_keyword(tok::kw_constexpr)) {
      spoilt_.try_emplace(outline.word, failure);
    }
    return true;
  }
  for (const llvm::StringRef name : outline.names()) missing_.try_emplace(name, failure);
  // Without a specialisation, its template would silently take its place.
  if (keeps_head && outline.name.size() > 1) {
    cuts_[start + outline.body] = {body_tokens, ";"};
    return true;
  }
  cuts_[start] = {outline.tokens.size()};

  const std::string prefix = blame.owner.empty() ? "" : blame.owner.str() + "::";
  const bool is_for_device = outline.has_qualifier("device") || outline.has_qualifier("constant") ||
                             outline.has_keyword(tok::kw_constexpr);
  // No call that compiles could have chosen an overload for unknown types.
  if (!is_for_device || blame.any_in(outline.parameters)) return true;
  for (const llvm::StringRef name : outline.names()) {
    hidden_.try_emplace(prefix + (name == "operator" ? text_of(outline.name) : name.str()),
                        failure);
  }
  return true;
}

Edits Omissions::edits() const {
  Edits all = cuts_;
  all.insert(remedies_.begin(), remedies_.end());
  return all;
}

const Failure* Omissions::failure_numbered(std::size_t number) const {
  return number < failures_.size() ? &failures_[number] : nullptr;
}

const Failure* Omissions::failure_at(std::size_t index) const {
  return cuts_.contains(index) && left_out_.contains(index) ? left_out_.at(index) : nullptr;
}

}  // namespace crosswarp::cuda
