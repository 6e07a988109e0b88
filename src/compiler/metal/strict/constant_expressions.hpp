// Our front end gives function constants their values before it parses. Apple's compiler learns
// them only when it makes the pipeline, so there they are no constant expressions.
#pragma once

#include <clang/AST/Expr.h>

#include "compiler/metal/strict/findings.hpp"

namespace crosswarp::metal::strict {

class ConstantExpressions {
 public:
  explicit ConstantExpressions(Findings& findings) : findings_(findings) {}

  /// `role` is what the expression is for, such as "a template argument". False if it is refused.
  bool check(const clang::Expr* expression, const char* role);
  void check_variable(const clang::VarDecl& variable);
  void check_array_size(const clang::Expr* size);

 private:
  const clang::DeclRefExpr* late_name_in(const clang::Stmt* code);
  bool is_known_late(const clang::VarDecl& variable);

  Findings& findings_;
  llvm::DenseMap<const clang::VarDecl*, bool> known_late_;
};

}  // namespace crosswarp::metal::strict
