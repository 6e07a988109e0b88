#include "compiler/metal/kernel_code.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "compiler/metal/diagnostics.hpp"
#include "compiler/metal/function_constants.hpp"
#include "compiler/metal/signature.hpp"

namespace crosswarp::metal {
namespace {

using clang::Expr;
using llvm::dyn_cast;

class CodePreparer {
 public:
  CodePreparer(clang::ASTContext& context, bool allows_double)
      : context_(context), allows_double_(allows_double) {}

  void visit(clang::Decl* declaration) {
    if (!declaration || is_in_library(context_.getSourceManager(), declaration->getLocation()) ||
        !seen_.insert(declaration).second) {
      return;
    }
    if (auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      visit_function(*function);
    } else if (auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      visit_variable(*variable);
    }
  }

 private:
  [[noreturn]] void fail(clang::SourceLocation where, std::string message) const {
    fail_at(context_.getSourceManager(), where, std::move(message));
  }

  void refuse_double(clang::QualType type, clang::SourceLocation where) const {
    if (type.isNull() || allows_double_) return;
    const auto* builtin = context_.getBaseElementType(type)->getAs<clang::BuiltinType>();
    if (builtin && builtin->isFloatingPoint() && context_.getTypeSize(builtin) > 32) {
      fail(where, "double is not supported, as Metal has no such type; use float");
    }
  }

  void visit_function(clang::FunctionDecl& function) {
    clang::FunctionDecl* definition = function.getDefinition();
    if (!definition) return;
    for (clang::ParmVarDecl* parameter : definition->parameters()) {
      refuse_double(parameter->getType(), parameter->getLocation());
      if (const auto* condition = parameter->getAttr<clang::AnnotateAttr>()) {
        for (Expr* argument : condition->args()) visit(argument);
      }
    }
    if (auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
      for (clang::CXXCtorInitializer* member : constructor->inits()) visit(member->getInit());
    }
    visit(definition->getBody());
  }

  void visit_variable(clang::VarDecl& variable) {
    refuse_double(variable.getType(), variable.getLocation());
    if (llvm::isa<clang::ParmVarDecl>(variable) || attribute_value(variable, "function_constant")) {
      return;
    }
    visit(variable.getInit());
    // Setting the initialiser again makes Clang forget the value that it folded before.
    if (has_changed_arithmetic_) variable.setInit(variable.getInit());
    if (const auto* record = variable.getType()->getAsCXXRecordDecl()) {
      if (record->hasDefinition()) visit(record->getDestructor());
    }
    // Group memory has no value until it is written, whatever its type's constructor does.
    if (variable.getType().getAddressSpace() == clang::LangAS::opencl_local) {
      variable.setInit(nullptr);
    }
  }

  void visit(clang::Stmt* statement) {
    if (!statement) return;
    if (auto* expression = dyn_cast<Expr>(statement)) {
      if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(expression)) return;
      visit_expression(*expression);
    } else if (auto* declarations = dyn_cast<clang::DeclStmt>(statement)) {
      for (clang::Decl* declaration : declarations->decls()) visit(declaration);
      return;
    }
    const clang::Stmt* dead = branch_not_taken(*statement);
    for (clang::Stmt* child : statement->children()) {
      if (child != dead) visit(child);
    }
    if (auto* operation = dyn_cast<clang::BinaryOperator>(statement)) define_constant(*operation);
  }

  void visit_expression(Expr& expression) {
    refuse_double(expression.getType(), expression.getExprLoc());
    if (auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
      if (attribute_value(*name->getDecl(), usable_constant_annotation) == 0) {
        fail(name->getLocation(),
             fmt::format("function constant '{}' (index {}) has no value; give it one in the "
                         "`constants` option",
                         name->getDecl()->getName().str(),
                         *attribute_value(*name->getDecl(), "function_constant")));
      }
      visit(name->getDecl());
    } else if (auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
      visit(member->getMemberDecl());
    } else if (auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
      visit(construction->getConstructor());
    } else if (auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
      visit(argument->getExpr());
    } else if (auto* initialiser = dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
      visit(initialiser->getExpr());
    } else if (auto* opaque = dyn_cast<clang::OpaqueValueExpr>(&expression)) {
      if (opaque->isUnique()) visit(opaque->getSourceExpr());
    }
  }

  std::optional<llvm::APSInt> value_of(const Expr* expression) const {
    Expr::EvalResult result;
    if (!expression || expression->isValueDependent() ||
        !expression->EvaluateAsInt(result, context_)) {
      return std::nullopt;
    }
    return result.Val.getInt();
  }

  // Code that a constant rules out may use function constants that have no value.
  const clang::Stmt* branch_not_taken(const clang::Stmt& statement) const {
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
  void define_constant(clang::BinaryOperator& operation) {
    const bool is_shift = operation.isShiftOp();
    const bool is_division =
        operation.getOpcode() == clang::BO_Div || operation.getOpcode() == clang::BO_Rem;
    if ((!is_shift && !is_division) || !operation.getType()->isIntegerType()) return;
    Expr* right = operation.getRHS();
    const std::optional<llvm::APSInt> value = value_of(right);
    if (!value) return;
    const auto replace_right = [&](std::uint64_t with) {
      has_changed_arithmetic_ = true;
      operation.setRHS(clang::IntegerLiteral::Create(context_,
                                                     llvm::APInt(value->getBitWidth(), with),
                                                     right->getType(), right->getExprLoc()));
    };
    const unsigned width = context_.getIntWidth(operation.getType());
    if (is_shift) {
      if (value->uge(width)) replace_right(value->urem(width));
    } else if (value->isZero()) {
      replace_right(1);
    } else if (value->isSigned() && value->isAllOnes()) {
      const std::optional<llvm::APSInt> left = value_of(operation.getLHS());
      if (left && left->isMinSignedValue()) replace_right(1);
    }
  }

  clang::ASTContext& context_;
  bool allows_double_;
  llvm::DenseSet<const clang::Decl*> seen_;
  bool has_changed_arithmetic_ = false;
};

}  // namespace

void prepare_kernel_code(clang::FunctionDecl& kernel, bool allows_double) {
  CodePreparer(kernel.getASTContext(), allows_double).visit(&kernel);
}

}  // namespace crosswarp::metal
