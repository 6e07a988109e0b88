#pragma once

#include <clang/AST/ExprCXX.h>

#include "compiler/translate/analysis/spaces.hpp"

namespace crosswarp::translation {

/// Goes over one instance's code, and joins the address spaces that must be the same.
class SpaceWalk {
 public:
  SpaceWalk(Spaces& spaces, Instance& instance)
      : spaces_(spaces), context_(spaces.context_), instance_(instance) {}

  void visit_function();
  Levels visit(const clang::Stmt* statement);

  /// The pointers in a kernel's argument, or in its members.
  void put_in_device_memory(const Levels& levels, const clang::ValueDecl& declaration);

 private:
  static constexpr auto own = static_cast<Unknown>(Space::thread);

  static Levels value_of(Levels levels) {
    levels.front() = own;
    return levels;
  }

  static Levels address_of(Levels levels) {
    levels.insert(levels.begin(), own);
    return levels;
  }

  static Levels target_of(Levels levels) {
    if (levels.size() > 1) levels.erase(levels.begin());
    return levels;
  }

  Levels levels_of(const clang::Expr& expression);
  Levels of_variable(const clang::ValueDecl& variable);
  Levels of_cast(const clang::CastExpr& cast);
  Levels of_operator(const clang::BinaryOperator& operation);
  Levels of_list(const clang::InitListExpr& list);
  Levels of_call(const clang::CallExpr& expression);
  Levels call(const clang::Expr& expression, const clang::FunctionDecl& callee, const Levels& self,
              llvm::ArrayRef<const clang::Expr*> arguments);
  Levels call_library(const clang::FunctionDecl& callee, const Levels& self,
                      llvm::ArrayRef<const clang::Expr*> arguments, clang::SourceLocation where);
  void call_back(const clang::Stmt* code, clang::SourceLocation where,
                 llvm::DenseSet<const void*>& seen);
  void call_unwritten(const clang::FunctionDecl& function, clang::SourceLocation where,
                      const Levels& object = {own});
  std::optional<Unknown> pointer_within(const clang::Stmt* number);
  void declare(const clang::VarDecl& variable);
  void bind(const Levels& target, clang::QualType type, const clang::Expr& value);
  void destroy(clang::QualType type, const Levels& object, clang::SourceLocation where);

  Spaces& spaces_;
  Context& context_;
  Instance& instance_;
};

}  // namespace crosswarp::translation
