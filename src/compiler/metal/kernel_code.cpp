#include "compiler/metal/kernel_code.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "compiler/front/code_walk.hpp"
#include "compiler/front/diagnostics.hpp"
#include "compiler/metal/function_constants.hpp"
#include "compiler/metal/signature.hpp"

namespace crosswarp::metal {
namespace {

using clang::Expr;
using llvm::dyn_cast;

class CodePreparer final : public CodeWalk {
 public:
  CodePreparer(clang::ASTContext& context, bool allows_double)
      : CodeWalk(context), allows_double_(allows_double) {}

 private:
  bool enter(clang::Decl& declaration) override {
    if (is_in_library(context_.getSourceManager(), declaration.getLocation())) return false;
    auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (!variable) return true;
    refuse_double(variable->getType(), variable->getLocation());
    if (llvm::isa<clang::ParmVarDecl>(variable)) {
      for (const auto* attribute : variable->specific_attrs<clang::AnnotateAttr>()) {
        for (Expr* argument : attribute->args()) visit(argument);
      }
      return false;
    }
    // Group memory has no value until it is written, whatever its type's constructor does.
    if (variable->getType().getAddressSpace() == clang::LangAS::opencl_local) {
      variable->setInit(nullptr);
    }
    return !attribute_value(*variable, "function_constant");
  }

  bool enter(Expr& expression) override {
    refuse_double(expression.getType(), expression.getExprLoc());
    const auto* name = dyn_cast<clang::DeclRefExpr>(&expression);
    if (name && attribute_value(*name->getDecl(), usable_constant_annotation) == 0) {
      fail(name->getLocation(),
           fmt::format("function constant '{}' (index {}) has no value; give it one in the "
                       "`constants` option",
                       name->getDecl()->getName().str(),
                       *attribute_value(*name->getDecl(), "function_constant")));
    }
    return true;
  }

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

  bool allows_double_;
};

}  // namespace

void prepare_kernel_code(clang::FunctionDecl& kernel, bool allows_double) {
  CodePreparer(kernel.getASTContext(), allows_double).visit(&kernel);
}

}  // namespace crosswarp::metal
