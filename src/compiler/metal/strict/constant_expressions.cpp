#include "compiler/metal/strict/constant_expressions.hpp"

#include <clang/AST/ASTContext.h>
#include <fmt/core.h>

#include "compiler/metal/function_constants.hpp"
#include "compiler/metal/signature.hpp"

namespace crosswarp::metal::strict {
namespace {

constexpr std::int64_t max_index = 65535;

}  // namespace

bool ConstantExpressions::is_known_late(const clang::VarDecl& variable) {
  if (llvm::isa<clang::ParmVarDecl>(variable) || !variable.getIdentifier()) return false;
  if (const auto [known, is_new] = known_late_.try_emplace(&variable); !is_new) {
    return known->second;
  }
  const bool is_late = attribute_value(variable, "function_constant") ||
                       variable.getName().starts_with(defined_prefix) ||
                       late_name_in(variable.getInit());
  return known_late_[&variable] = is_late;
}

const clang::DeclRefExpr* ConstantExpressions::late_name_in(const clang::Stmt* code) {
  if (!code) return nullptr;
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(code)) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    const bool is_read = variable && name->isNonOdrUse() != clang::NOUR_Unevaluated;
    return is_read && is_known_late(*variable) ? name : nullptr;
  }
  for (const clang::Stmt* part : code->children()) {
    if (const clang::DeclRefExpr* name = late_name_in(part)) return name;
  }
  return nullptr;
}

bool ConstantExpressions::check(const clang::Expr* expression, const char* role) {
  const clang::DeclRefExpr* name = late_name_in(expression);
  if (!name) return true;
  llvm::StringRef word = name->getDecl()->getName();
  word.consume_front(defined_prefix);
  findings_.refuse(name->getLocation(),
                   fmt::format("{} cannot depend on '{}', as a function constant gets its value "
                               "after compiling; use a template parameter or a macro",
                               role, word.str()));
  return false;
}

void ConstantExpressions::check_variable(const clang::VarDecl& variable) {
  if (llvm::isa<clang::ParmVarDecl>(variable) || variable.isTemplated()) return;
  const std::optional<std::int64_t> index = attribute_value(variable, "function_constant");
  if (!index) {
    if (variable.isConstexpr()) check(variable.getInit(), "a constexpr variable");
  } else if (*index < 0 || *index > max_index) {
    findings_.refuse(variable.getLocation(),
                     fmt::format("'{}' has [[function_constant({})]]; use an index from 0 to {}",
                                 variable.getNameAsString(), *index, max_index));
  }
}

void ConstantExpressions::check_array_size(const clang::Expr* size) {
  if (!size || !check(size, "an array's size") || size->isValueDependent()) return;
  const auto count = size->getIntegerConstantExpr(findings_.clang.context());
  if (count && count->isZero()) {
    findings_.refuse(size->getExprLoc(), "Metal has no arrays of length 0; make it at least 1");
  }
}

}  // namespace crosswarp::metal::strict
