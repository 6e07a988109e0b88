#pragma once

#include <clang/Basic/Diagnostic.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace crosswarp::front {

struct Remark {
  clang::SourceLocation where;
  std::string text;
};

/// An operand to be passed through one of the functions in crosswarp/rewriting.h.
struct Wrapping {
  clang::SourceRange operand;
  llvm::StringRef opening;  ///< The function's name and a parenthesis.

  friend bool operator==(const Wrapping&, const Wrapping&) = default;
};

/// One error, from Clang or from us.
struct Problem {
  Remark error;
  std::vector<Remark> notes{};
  std::vector<Wrapping> remedies{};  ///< For what is right in the language, though not in C++.
  unsigned id = 0;                   ///< Clang's number for it.
  std::vector<clang::SourceLocation> requests{};  ///< For the templates around it, outermost first.
};

struct Warning {
  Remark remark;
  llvm::StringRef option;  ///< Clang's name for it, without the `-W`.
};

/// How a language wants Clang's errors. Either may be null.
struct Wording {
  std::string (*reword)(std::string text) = nullptr;
  std::vector<Wrapping> (*remedies_for)(const clang::Diagnostic&) = nullptr;
};

/// Keeps Clang's errors and warnings, and prints nothing.
class ProblemCollector final : public clang::DiagnosticConsumer {
 public:
  explicit ProblemCollector(Wording wording) : wording_(wording) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  std::vector<Problem> problems;
  std::vector<Warning> warnings;
  std::function<std::vector<clang::SourceLocation>()> requests;

 private:
  Wording wording_;
  bool last_was_error_ = false;
};

bool is_in_library(const clang::SourceManager& sources, clang::SourceLocation where);

/// "file:line:column", by any #line directive. Columns count characters.
std::string location_text(const clang::SourceManager& sources, clang::SourceLocation where);

/// The first few problems, each at the user's own line and with that line's text.
std::string describe(const clang::SourceManager& sources, std::span<const Problem> problems);

/// Throws a CompileError.
[[noreturn]] void fail_at(const clang::SourceManager& sources, clang::SourceLocation where,
                          std::string message);

}  // namespace crosswarp::front
