// Metal's address spaces are disjoint, and every pointer names one. For our front end `thread`
// contains the others, and is what a pointer gets if it names none.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

#include "compiler/metal/strict/findings.hpp"

namespace crosswarp::metal::strict {

const char* name_of(clang::LangAS space);

class AddressSpaces {
 public:
  AddressSpaces(Findings& findings, TokenSpan tokens);

  /// A pointer or reference, as it is written.
  void check_pointer(clang::TypeLoc pointer);
  void check_variable(const clang::VarDecl& variable, bool is_in_kernel);
  void check_cast(const clang::CastExpr& cast);

  /// For an operand that may be anywhere, as it is for Apple's built-in operations.
  void allow_any_space(const clang::Expr* operand);
  void check_object(const clang::Expr& object, const clang::CXXMethodDecl& method);

 private:
  void check_storage(const clang::VarDecl& variable, bool is_in_kernel);
  void check_construction(const clang::VarDecl& variable);
  bool is_among_words_before(clang::SourceLocation where) const;
  bool says_thread(clang::TypeLoc pointee, clang::SourceLocation symbol) const;
  bool lacks_space(clang::TypeLoc pointee, clang::SourceLocation symbol) const;

  Findings& findings_;
  TokenSpan tokens_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> token_indices_;
  llvm::DenseSet<const clang::Expr*> allowed_;
};

}  // namespace crosswarp::metal::strict
