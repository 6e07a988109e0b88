#pragma once

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>
#include <string>

#include "compiler/cuda/rewrite.hpp"
#include "compiler/front/clang_run.hpp"

namespace crosswarp::cuda {

/// A failed function's body becomes a call of this, with the failure's number.
inline constexpr const char* failed_body_function = "__cw_failed_body";

/// Why some code was left out.
struct Failure {
  std::string errors;
  std::string hint{};
  const Failure* cause = nullptr;  ///< The first failure, if this one follows from others.
  bool is_refusal = false;         ///< The code is right, but uses what we do not support.

  std::string message() const;
};

/// The code that earlier passes over a source could not compile. As little as possible is left
/// out: a function's body, else a member function, else a whole declaration.
class Omissions {
 public:
  /// Mends or leaves out what caused `clang`'s problems. Throws them if it can do neither.
  void learn(ClangRun& clang, TokenSpan file, const std::vector<Declaration>& declarations);

  Edits edits() const;

  /// The types and variables that the source defines for itself, though the prelude has their
  /// names.
  const llvm::StringSet<>& users_names() const { return users_names_; }

  const Failure* failure_numbered(std::size_t number) const;

  /// Of the declaration that starts at this token, if it is left out whole.
  const Failure* failure_at(std::size_t index) const;

  /// Of a lost overload or definition, without which this name could silently mean another. A
  /// member's name has its class's before it.
  const Failure* failure_hiding(llvm::StringRef name) const { return hidden_.lookup(name); }

 private:
  struct Blame;
  Failure failure_for(const Blame& blame, const ClangRun& clang, TokenSpan file) const;
  bool leave_out(const Blame& blame, const ClangRun& clang, TokenSpan file);

  Edits cuts_;
  Edits remedies_;
  llvm::StringSet<> users_names_;
  std::deque<Failure> failures_;
  std::map<std::size_t, const Failure*> left_out_;  // Wholly or in part, by the first token.
  llvm::StringMap<const Failure*> missing_;
  llvm::StringMap<const Failure*> spoilt_;  // Functions whose type or value went with their body.
  llvm::StringMap<const Failure*> hidden_;
  unsigned passes_ = 0;
};

}  // namespace crosswarp::cuda
