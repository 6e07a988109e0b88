#include "compiler/front/code_walk.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace crosswarp::front {

using clang::Expr;
using llvm::dyn_cast;

void CodeWalk::visit(clang::Decl* declaration) {
  if (!declaration || !seen_.insert(declaration).second || !enter(*declaration)) return;
  if (auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
    visit_function(*function);
  } else if (auto* binding = dyn_cast<clang::BindingDecl>(declaration)) {
    visit(binding->getHoldingVar());
  } else if (auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
    if (llvm::isa<clang::ParmVarDecl>(variable)) return;
    visit(variable->getInit());
    // Setting the initialiser again makes Clang forget the value that it folded before.
    if (has_changed_arithmetic_) variable->setInit(variable->getInit());
    visit_destructor(variable->getType());
  }
}

void CodeWalk::visit_destructor(clang::QualType type) {
  const auto* record = context_.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record && record->hasDefinition() && !record->hasTrivialDestructor()) {
    visit(record->getDestructor());
  }
}

void CodeWalk::visit_function(clang::FunctionDecl& function) {
  clang::FunctionDecl* definition = function.getDefinition();
  if (!definition) return;
  for (clang::ParmVarDecl* parameter : definition->parameters()) visit(parameter);
  if (auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
    for (clang::CXXCtorInitializer* member : constructor->inits()) visit(member->getInit());
    for (clang::CXXMethodDecl* method : constructor->getParent()->methods()) {
      if (method->isVirtual()) visit(method);
    }
  } else if (auto* destructor = dyn_cast<clang::CXXDestructorDecl>(definition)) {
    for (const auto& base : destructor->getParent()->bases()) visit_destructor(base.getType());
    for (const auto* field : destructor->getParent()->fields()) visit_destructor(field->getType());
  }
  visit(definition->getBody());
}

void CodeWalk::visit(clang::Stmt* statement) {
  if (!statement || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement)) return;
  if (auto* expression = dyn_cast<Expr>(statement)) {
    if (!enter(*expression)) return;
    visit_what_is_used(*expression);
  } else if (auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
    for (clang::Decl* declaration : declarations->decls()) visit(declaration);
    return;
  }
  const clang::Stmt* skipped = branch_not_taken(*statement);
  // A generic lambda's body is only a template.
  if (auto* lambda = dyn_cast<clang::LambdaExpr>(statement); lambda && lambda->isGenericLambda()) {
    skipped = lambda->getBody();
  }
  for (clang::Stmt* child : statement->children()) {
    if (child != skipped) visit(child);
  }
  if (auto* operation = dyn_cast<clang::BinaryOperator>(statement)) define_constant(*operation);
}

void CodeWalk::visit_what_is_used(Expr& expression) {
  if (auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
    visit(name->getDecl());
  } else if (auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    visit(member->getMemberDecl());
  } else if (auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    visit(construction->getConstructor());
  } else if (auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&expression)) {
    visit(inherited->getConstructor());
  } else if (llvm::isa<clang::CXXBindTemporaryExpr>(expression)) {
    visit_destructor(expression.getType());
  } else if (auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
    visit(list->getArrayFiller());
  } else if (auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
    visit(argument->getExpr());
  } else if (auto* initialiser = dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
    visit(initialiser->getExpr());
  } else if (auto* opaque = dyn_cast<clang::OpaqueValueExpr>(&expression)) {
    if (opaque->isUnique()) visit(opaque->getSourceExpr());
  }
}

std::optional<llvm::APSInt> CodeWalk::value_of(const Expr* expression) const {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() ||
      !expression->EvaluateAsInt(result, context_)) {
    return std::nullopt;
  }
  return result.Val.getInt();
}

const clang::Stmt* CodeWalk::branch_not_taken(const clang::Stmt& statement) const {
  const auto choose = [&](const Expr* condition, const clang::Stmt* then,
                          const clang::Stmt* otherwise) -> const clang::Stmt* {
    const auto value = value_of(condition);
    return !value ? nullptr : value->isZero() ? then : otherwise;
  };
  if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    return choose(branch->getCond(), branch->getThen(), branch->getElse());
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&statement)) {
    return choose(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
  }
  return nullptr;
}

// The same results as the kernel IR gives when the right operand is known only at run time.
void CodeWalk::define_constant(clang::BinaryOperator& operation) {
  const bool is_shift = operation.isShiftOp();
  const bool is_division =
      operation.getOpcode() == clang::BO_Div || operation.getOpcode() == clang::BO_Rem;
  if ((!is_shift && !is_division) || !operation.getType()->isIntegerType()) return;
  Expr* right = operation.getRHS();
  const std::optional<llvm::APSInt> value = value_of(right);
  if (!value) return;
  const auto replace_right = [&](std::uint64_t with) {
    has_changed_arithmetic_ = true;
    operation.setRHS(clang::IntegerLiteral::Create(
        context_, llvm::APInt(value->getBitWidth(), with), right->getType(), right->getExprLoc()));
  };
  const unsigned width = context_.getIntWidth(operation.getType());
  if (is_shift) {
    if (value->ult(width)) return;
    if (!clamps_count(operation)) return replace_right(value->urem(width));
    if (operation.getOpcode() == clang::BO_Shr && operation.getType()->isSignedIntegerType()) {
      return replace_right(width - 1);
    }
    has_changed_arithmetic_ = true;
    operation.setOpcode(clang::BO_And);
    operation.setRHS(clang::IntegerLiteral::Create(context_, llvm::APInt(width, 0),
                                                   operation.getType(), right->getExprLoc()));
  } else if (value->isZero()) {
    replace_right(1);
  } else if (value->isSigned() && value->isAllOnes()) {
    const std::optional<llvm::APSInt> left = value_of(operation.getLHS());
    if (left && left->isMinSignedValue()) replace_right(1);
  }
}

}  // namespace crosswarp::front
