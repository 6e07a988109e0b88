#include "compiler/cuda/kernel_code.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "compiler/front/code_walk.hpp"
#include "compiler/front/parameters.hpp"

namespace crosswarp::cuda {
namespace {

using clang::Expr;
using llvm::dyn_cast;

const clang::CXXConstructorDecl* default_constructor_in(const Expr& initialiser) {
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(initialiser.IgnoreImplicit());
  if (!construction || !construction->getConstructor()->isDefaultConstructor()) return nullptr;
  return construction->getConstructor();
}

bool does_nothing(const Expr& initialiser) {
  const clang::CXXConstructorDecl* constructor = default_constructor_in(initialiser);
  if (!constructor || constructor->isTrivial()) return constructor != nullptr;
  const auto* defined = llvm::cast_or_null<clang::CXXConstructorDecl>(constructor->getDefinition());
  return defined && defined->hasTrivialBody() && !defined->getParent()->isDynamicClass() &&
         llvm::all_of(defined->inits(), [](const clang::CXXCtorInitializer* member) {
           return does_nothing(*member->getInit());
         });
}

class CodePreparer final : public CodeWalk {
 public:
  CodePreparer(clang::ASTContext& context, const Omissions& omissions)
      : CodeWalk(context), omissions_(omissions) {}

  const Failure* failure = nullptr;

 private:
  bool enter(clang::Decl& declaration) override {
    for (const auto* annotation : declaration.specific_attrs<clang::AnnotateAttr>()) {
      if (annotation->getAnnotation() != "refused" || annotation->args_size() != 1) continue;
      const auto* text =
          dyn_cast<clang::StringLiteral>((*annotation->args_begin())->IgnoreParenImpCasts());
      if (text) refuse(text->getString());
    }
    auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (!variable) return true;
    if (!variable->hasGlobalStorage()) return !variable->isConstexpr();
    if (is_shared(*variable)) {
      restore_shared(*variable);
      return false;
    }
    clang::VarDecl* defined = variable->getInitializingDeclaration();
    const Expr* value = defined ? defined->getInit() : nullptr;
    if (!value) return false;
    if (does_nothing(*value)) {
      defined->setInit(nullptr);
      return false;
    }
    if (value->isConstantInitializer(context_, defined->getType()->isReferenceType())) return true;
    if (!defined->evaluateValue()) {
      fail(*defined, fmt::format("'{}' needs a value that is known when compiling; set it in a "
                                 "kernel, or from the host",
                                 defined->getNameAsString()));
    }
    return false;
  }

  void restore_shared(clang::VarDecl& variable) const {
    if (variable.hasInit() && !default_constructor_in(*variable.getInit())) {
      fail(variable, fmt::format("the __shared__ variable '{}' cannot have an initialiser; assign "
                                 "to it in one thread, then call __syncthreads()",
                                 variable.getNameAsString()));
    }
    variable.setInit(nullptr);
    variable.dropAttrs<clang::CUDADeviceAttr, clang::AnnotateAttr>();
    variable.addAttr(clang::CUDASharedAttr::CreateImplicit(context_));
  }

  bool enter(Expr& expression) override {
    if (failure) return false;
    const clang::SourceLocation where = expression.getExprLoc();
    const bool is_users = where.isValid() && !is_in_library(context_.getSourceManager(), where);
    if (is_users) users_place_ = where;
    const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression);
    if ((allocation && allocation->getOperatorNew()->isReplaceableGlobalAllocationFunction()) ||
        llvm::isa<clang::CXXDeleteExpr>(expression)) {
      refuse("new and delete are not supported in a kernel; pass it an array");
    }
    if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
      const clang::FunctionDecl* callee = call->getDirectCallee();
      if (callee && callee->getIdentifier() && callee->getName() == failed_body_function) {
        const auto* number = dyn_cast<clang::IntegerLiteral>(call->getArg(0));
        if (number) failure = omissions_.failure_numbered(number->getValue().getZExtValue());
      }
    } else if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) {
      if (is_users) check_name(*name->getDecl());
      return name->isNonOdrUse() != clang::NOUR_Unevaluated;
    } else if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
      if (is_users) check_name(*member->getMemberDecl());
    }
    return !llvm::isa<clang::ConstantExpr>(expression);
  }

  bool clamps_count(const clang::BinaryOperator& shift) const override {
    return !is_in_library(context_.getSourceManager(), shift.getExprLoc());
  }

  [[noreturn]] void refuse(llvm::StringRef message) const {
    fail_at(context_.getSourceManager(), users_place_, message.str());
  }

  void check_name(const clang::ValueDecl& named) {
    if (named.getParentFunctionOrMethod()) return;
    const auto* owner = dyn_cast<clang::RecordDecl>(named.getDeclContext());
    failure = omissions_.failure_hiding((owner ? owner->getNameAsString() + "::" : "") +
                                        named.getNameAsString());
  }

  const Omissions& omissions_;
  clang::SourceLocation users_place_;  // The last that was passed.
};

}  // namespace

bool is_shared(const clang::VarDecl& variable) {
  return variable.hasAttr<clang::CUDASharedAttr>() ||
         llvm::any_of(variable.specific_attrs<clang::AnnotateAttr>(), [](const auto* annotation) {
           return annotation->getAnnotation() == shared_annotation;
         });
}

const Failure* prepare_kernel_code(clang::Decl& root, const Omissions& omissions) {
  CodePreparer preparer(root.getASTContext(), omissions);
  preparer.visit(&root);
  return preparer.failure;
}

}  // namespace crosswarp::cuda
