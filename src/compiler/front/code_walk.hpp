#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>

namespace crosswarp::front {

/// Goes over all the code that a declaration can reach, but for branches that a constant rules out.
/// On its way it defines the arithmetic that Clang would otherwise fold to poison.
class CodeWalk {
 public:
  explicit CodeWalk(clang::ASTContext& context) : context_(context) {}

  void visit(clang::Decl* declaration);
  void visit(clang::Stmt* statement);

 protected:
  ~CodeWalk() = default;

  /// Each returns whether to go on into what it is given.
  virtual bool enter(clang::Decl& declaration) = 0;
  virtual bool enter(clang::Expr& expression) = 0;

  /// Whether a count of the width or more shifts every bit out, or is taken modulo the width.
  virtual bool clamps_count(const clang::BinaryOperator& /*shift*/) const { return false; }

  clang::ASTContext& context_;

 private:
  void visit_function(clang::FunctionDecl& function);
  void visit_destructor(clang::QualType type);
  void visit_what_is_used(clang::Expr& expression);
  std::optional<llvm::APSInt> value_of(const clang::Expr* expression) const;
  const clang::Stmt* branch_not_taken(const clang::Stmt& statement) const;
  void define_constant(clang::BinaryOperator& operation);

  llvm::DenseSet<const clang::Decl*> seen_;
  bool has_changed_arithmetic_ = false;
};

}  // namespace crosswarp::front
