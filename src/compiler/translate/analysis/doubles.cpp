#include "compiler/translate/analysis/doubles.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::dyn_cast;

bool is_double(const Expr* value) {
  return value && !value->getType().isNull() && value->getType()->isDoubleType();
}

// Whether a float holds the value exactly, and Metal computes the same one.
bool is_exact(const clang::ASTContext& ast, const Expr* value) {
  value = value->IgnoreParens();
  if (!is_double(value)) {
    return !value->getType()->isIntegerType() || ast.getTypeSize(value->getType()) <= 16;
  }
  const auto* both = dyn_cast<clang::BinaryOperator>(value);
  if (llvm::APFloat known(0.0); !value->isValueDependent() && value->EvaluateAsFloat(known, ast)) {
    bool is_lossy = false;
    known.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &is_lossy);
    return !is_lossy && (!both || (is_exact(ast, both->getLHS()) && is_exact(ast, both->getRHS())));
  }
  if (const auto* cast = dyn_cast<clang::CastExpr>(value)) return is_exact(ast, cast->getSubExpr());
  if (const auto* sign = dyn_cast<clang::UnaryOperator>(value))
    return is_exact(ast, sign->getSubExpr());
  const auto* choice = dyn_cast<clang::ConditionalOperator>(value);
  return choice && is_exact(ast, choice->getTrueExpr()) && is_exact(ast, choice->getFalseExpr());
}

// One operation on floats gives the same float, whether or not it is first rounded to a double.
bool rounds_alike(const clang::ASTContext& ast, const Expr* value) {
  value = value->IgnoreParens();
  if (llvm::isa<clang::FloatingLiteral, clang::DeclRefExpr>(value->IgnoreImpCasts())) return true;
  if (const auto* sign = dyn_cast<clang::UnaryOperator>(value))
    return rounds_alike(ast, sign->getSubExpr());
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value))
    return rounds_alike(ast, choice->getTrueExpr()) && rounds_alike(ast, choice->getFalseExpr());
  const auto* both = dyn_cast<clang::BinaryOperator>(value);
  return both ? is_exact(ast, both->getLHS()) && is_exact(ast, both->getRHS())
              : is_exact(ast, value);
}

}  // namespace

Loss loss_in(const clang::ASTContext& ast, const Expr& user) {
  if (user.getType().isNull() || is_double(&user) || user.getType()->isVoidType())
    return Loss::none;
  const bool is_rounding = llvm::isa<clang::CastExpr>(user) && user.getType()->isFloatingType();
  for (const clang::Stmt* child : user.children()) {
    const auto* operand = llvm::dyn_cast_or_null<Expr>(child);
    if (!is_double(operand)) continue;
    const auto* update = dyn_cast<clang::CompoundAssignOperator>(&user);
    if (is_rounding ? rounds_alike(ast, operand)
                    : is_exact(ast, operand) && (!update || user.getType()->isFloatingType())) {
      continue;
    }
    return user.getType()->isIntegerType() && !llvm::isa<clang::CallExpr>(user) ? Loss::decision
                                                                                : Loss::digits;
  }
  return Loss::none;
}

}  // namespace crosswarp::translation
