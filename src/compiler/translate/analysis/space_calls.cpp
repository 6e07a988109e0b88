// How address spaces go through calls.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <fmt/core.h>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/space_walk.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

bool is_plain(clang::QualType type) { return type->isArithmeticType() || type->isVoidType(); }

}  // namespace

Levels SpaceWalk::of_call(const clang::CallExpr& expression) {
  const clang::FunctionDecl* callee = function_in(instance_, *expression.getCallee());
  if (!callee) {
    context_.refuse(
        expression.getExprLoc(),
        "Metal cannot call a function that is chosen at run time; use a template or a switch");
  }
  llvm::ArrayRef<const Expr*> arguments(expression.getArgs(), expression.getNumArgs());
  Levels self = visit(expression.getCallee());
  if (isa<clang::CXXOperatorCallExpr>(expression) && isa<clang::CXXMethodDecl>(callee)) {
    self = visit(arguments.consume_front());
  }
  const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(&expression);
  if (!launch) return call(expression, *callee, self, arguments);
  for (const Expr* each : launch->getConfig()->arguments()) visit(each);
  for (const Expr* each : arguments) visit(each);
  return {own};
}

// Our helpers give the user's functions and operators copies in the thread's memory.
void SpaceWalk::call_back(const clang::Stmt* code, clang::SourceLocation where,
                          llvm::DenseSet<const void*>& seen) {
  if (!code) return;
  for (const clang::Stmt* child : code->children()) call_back(child, where, seen);
  const auto* called = dyn_cast<clang::CallExpr>(code);
  const clang::FunctionDecl* callee = called ? called->getDirectCallee() : nullptr;
  if (!callee || callee->isTrivial() || !seen.insert(callee).second) return;
  if (context_.is_library(*callee)) {
    if (callee->isTemplateInstantiation()) call_back(callee->getBody(), where, seen);
  } else if (is_vector_operator(context_, *callee)) {
    if (is_componentwise(context_, *callee)) return;
    context_.refuse(where,
                    fmt::format("here Metal would use its own '{}' for vectors, and not yours; "
                                "pass a lambda that does the operation",
                                callee->getNameAsString()));
  } else if (!clang::isLambdaCallOperator(callee)) {
    call_unwritten(*callee, where);
  }
}

// What the library returns by address is part of its first operand, or of the one with that type.
Levels SpaceWalk::call_library(const clang::FunctionDecl& callee, const Levels& self,
                               llvm::ArrayRef<const Expr*> arguments, clang::SourceLocation where) {
  const bool is_method = isa<clang::CXXMethodDecl>(callee);
  const clang::QualType type = callee.getReturnType();
  Levels source = self;
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const Levels levels = visit(argument);
    if (callee.isTrivial()) spaces_.join_pointers(self, levels, where);
    const bool has_its_type = index < callee.getNumParams() &&
                              callee.getParamDecl(index)->getType() == type &&
                              type->getAs<clang::SubstTemplateTypeParmType>();
    if (!is_method && (index == 0 || has_its_type)) source = levels;
    const clang::FunctionDecl* function = function_in(instance_, *argument);
    if (function && !context_.is_library(*function) && !function->hasAttr<clang::CUDAGlobalAttr>())
      call_unwritten(*function, where);
  }
  llvm::DenseSet<const void*> seen;
  if (callee.isTemplateInstantiation()) call_back(callee.getBody(), where, seen);
  Levels result = spaces_.fresh(type, Space::thread);
  if (type->isReferenceType()) {
    const bool picks_a_value = !is_method && arguments.size() > 1 && !callee.isOverloadedOperator();
    result.front() = picks_a_value ? own : source.front();
    return result.size() == source.size() && !picks_a_value ? source : result;
  }
  if (result.size() > 1) {
    const bool is_text = type->getPointeeType()->isCharType() && !is_method &&
                         namespace_name(callee.getDeclContext()).empty() && source.size() == 1;
    result[1] = is_text ? spaces_.add(Space::constant) : target_of(source).front();
  }
  return result;
}

Levels SpaceWalk::call(const Expr& expression, const clang::FunctionDecl& callee,
                       const Levels& self, llvm::ArrayRef<const Expr*> arguments) {
  const clang::SourceLocation where = expression.getExprLoc();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  if (context_.is_library(callee) || callee.isTrivial())
    return call_library(callee, self, arguments, where);
  const clang::FunctionDecl* defined = callee.getDefinition();
  if (!defined || !defined->hasBody() || (method && method->isVirtual())) {
    context_.refuse(
        where,
        fmt::format(
            defined && defined->hasBody()
                ? fmt::runtime(
                      "Metal has no virtual functions, such as '{}'; use a template or a switch")
                : fmt::runtime("'{}' has no definition for the device; include its source"),
            callee.getNameAsString()));
  }
  const bool is_shared =
      !method && is_plain(defined->getReturnType()) &&
      llvm::all_of(defined->parameters(), [](auto* each) { return is_plain(each->getType()); });
  Instance* known = is_shared ? spaces_.shared_instances_.lookup(defined) : nullptr;
  // A constant may recur. Where the call is left for run time, Metal's front end refuses it.
  if (!known && defined->isConstexpr() && !defined->getReturnType()->isVoidType())
    known = spaces_.under_way(*defined);
  Instance& instance = known ? *known : spaces_.new_instance(*defined, where);
  instance_.callees[&expression] = &instance;
  if (method) spaces_.join(instance.self.front(), self.front(), where);
  if (method) spaces_.join_pointers(instance.self, self, where);
  for (const auto [parameter, argument] : llvm::zip(defined->parameters(), arguments)) {
    bind(Levels(instance.levels[parameter]), parameter->getType(), *argument);
    if (parameter->getType().getNonReferenceType()->isFunctionPointerType() ||
        parameter->getType()->isFunctionReferenceType())
      instance.targets[parameter] = function_in(instance_, *argument);
  }
  if (!known) spaces_.analyse(instance);
  if (is_shared) spaces_.shared_instances_[defined] = &instance;
  return instance.result;
}

void SpaceWalk::destroy(clang::QualType type, const Levels& object, clang::SourceLocation where) {
  const auto* record = context_.ast.getBaseElementType(type)->getAsCXXRecordDecl();
  if (!record || record->hasTrivialDestructor() || context_.is_library(*record)) return;
  call_unwritten(*record->getDestructor(), where, object);
}

void SpaceWalk::call_unwritten(const clang::FunctionDecl& function, clang::SourceLocation where,
                               const Levels& object) {
  if (!function.getDefinition()) return;
  Instance& callee = spaces_.new_instance(*function.getDefinition(), where);
  spaces_.join(callee.self.front(), own, where);
  spaces_.join_pointers(callee.self, object, where);
  for (const clang::ParmVarDecl* each : callee.function->parameters())
    spaces_.join(callee.levels[each].front(), own, where);
  instance_.unwritten_calls.push_back(&callee);
  spaces_.analyse(callee);
}

}  // namespace crosswarp::translation
