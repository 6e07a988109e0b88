#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"

namespace crosswarp::translation {

namespace {

using llvm::dyn_cast;

// Whether CUDA binds a reference to a temporary number, where Metal might bind it in any address
// space: to the value before its conversion, or to the place that a call of the library becomes.
bool could_lose_its_copy(const Context& context, const clang::Expr& argument) {
  const clang::QualType type = argument.getType();
  if (!llvm::isa<clang::MaterializeTemporaryExpr>(argument) ||
      (!is_number(context, type) && components_of(context, type) == 0)) {
    return false;
  }
  const clang::Expr* written = argument.IgnoreUnlessSpelledInSource();
  const auto* call = dyn_cast<clang::CallExpr>(written);
  const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  if (callee && callee->getIdentifier() && context.is_library(*callee) &&
      llvm::Regex("^__(ld|low2|high2)").match(callee->getName())) {
    return true;
  }
  return type->isArithmeticType() && !context.ast.hasSameUnqualifiedType(type, written->getType());
}

// CUDA prefers any number to a class, and in Metal a half or a vector is none.
bool has_overload_for_class(const Context& context, const clang::FunctionDecl& callee,
                            unsigned index) {
  const auto overloads = callee.getDeclContext()->getRedeclContext()->lookup(callee.getDeclName());
  return !overloads.isSingleResult() && llvm::any_of(overloads, [&](const clang::NamedDecl* each) {
    const clang::FunctionDecl* other = each->getAsFunction();
    return other && index < other->getNumParams() &&
           library_class(context, other->getParamDecl(index)->getType());
  });
}

bool is_converted(Context& context, const clang::Expr& argument) {
  const clang::QualType given = argument.IgnoreUnlessSpelledInSource()->getType();
  return !argument.isDefaultArgument() && argument.getType()->isArithmeticType() &&
         metal_type(context, argument.getType()) != metal_type(context, given);
}

}  // namespace

std::string operator_name(const Context& context, const clang::FunctionDecl& function) {
  constexpr const char* names[] = {
      "",
#define OVERLOADED_OPERATOR(name, ...) #name,
#include <clang/Basic/OperatorKinds.def>
  };
  std::string name = "operator";
  for (const char each : llvm::StringRef(names[function.getOverloadedOperator()])) {
    if (llvm::isUpper(each)) name += '_';
    name += llvm::toLower(each);
  }
  return context.unused_name(name);
}

void Rewriter::visit_call(const clang::CallExpr& call) {
  if (const auto* child = dyn_cast<clang::CUDAKernelCallExpr>(&call)) return launch(*child);
  const clang::FunctionDecl& callee = *function_in(instance_, *call.getCallee());
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(&call);
  Instance* instance = instance_.callees.lookup(&call);
  if (!instance && !callee.isTrivial()) {
    if (library_class(context_, call.getType()))
      check_type(call.getType(), call.getExprLoc(), false);
    return method ? call_library_method(call, *method) : call_library(call, callee);
  }
  if (instance && is_vector_operator(context_, callee)) {
    if (!operation)
      context_.refuse(call.getExprLoc(),
                      "Metal's vectors have their own operators; write this call as one");
    return call_vector_operator(*operation, *instance);
  }
  if (instance && !instance->creator) out_.calls.push_back({&call, instance});
  if (instance) rewrite_template_arguments(call, *instance);
  llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  visit(operation ? (method ? arguments.consume_front() : nullptr) : call.getCallee());
  visit_arguments(callee, arguments);
}

// In `f<float*>(x)` the pointer is in the space of the parameter that has its type.
void Rewriter::rewrite_template_arguments(const clang::CallExpr& call, const Instance& callee) {
  const auto* named = dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (!named) return;
  for (const clang::TemplateArgumentLoc& argument : named->template_arguments()) {
    const clang::TypeSourceInfo* type = argument.getTypeSourceInfo();
    if (!type || !type->getType()->isPointerType()) continue;
    Levels levels = callee.result;
    for (const clang::ParmVarDecl* each : callee.function->parameters()) {
      if (context_.ast.hasSameUnqualifiedType(each->getType().getNonReferenceType(),
                                              type->getType())) {
        levels = callee.levels.lookup(each);
      }
    }
    rewrite_type(type, levels, 0);
  }
}

// Metal cannot pass a function as a value, but it can pass a lambda that calls one.
void Rewriter::pass_function(const Expr& argument) {
  const auto* function =
      llvm::dyn_cast_or_null<clang::FunctionDecl>(argument.getReferencedDeclOfCallee());
  if (!function) return;
  const auto is_changed = [](const clang::ParmVarDecl* each) {
    return each->getType()->isReferenceType() &&
           !each->getType()->getPointeeType().isConstQualified();
  };
  if (context_.is_library(*function) || llvm::any_of(function->parameters(), is_changed)) {
    context_.refuse(argument.getExprLoc(),
                    "Metal cannot pass this function as a value; pass a lambda that calls it");
  }
  const Span span = span_of(argument);
  if (words_[span.first].is(tok::amp)) edits_.replace(span.first, "");
  const std::string name = context_.unused_name("x");
  edits_.wrap(span, fmt::format("[](auto... {}) {{ return ", name),
              fmt::format("({}...); }}", name));
}

void Rewriter::visit_arguments(const clang::FunctionDecl& callee,
                               llvm::ArrayRef<const Expr*> arguments) {
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const clang::QualType type =
        index < callee.getNumParams() ? callee.getParamDecl(index)->getType() : argument->getType();
    const bool is_library = context_.is_library(callee);
    const bool has_rivals = !is_library && has_overload_for_class(context_, callee, index);
    if (has_rivals || (is_library && callee.getOverloadedOperator() != clang::OO_Equal))
      note_operand(*argument);
    if (type->isFunctionPointerType() || type.getNonReferenceType()->isFunctionType()) {
      pass_function(*argument);
    } else if (callee.isTrivial() ||
               (is_library && type.getNonReferenceType().isConstQualified())) {
      note_read(argument);
    } else if (could_lose_its_copy(context_, *argument) ||
               (has_rivals && is_converted(context_, *argument))) {
      note_read(argument);
      convert_to(*argument, argument->getType());
    } else if (type->isReferenceType()) {
      bind_reference(*argument);
    }
    visit(argument);
  }
}

// Metal's vectors are no classes, so they have operators already, and cannot be given others.
void Rewriter::call_vector_operator(const clang::CXXOperatorCallExpr& call, Instance& callee) {
  const unsigned sign = words_.at(call.getOperatorLoc());
  if (is_componentwise(context_, *callee.function)) {
    for (const auto [index, argument] : llvm::enumerate(call.arguments())) {
      if (index != 0 || !call.isAssignmentOp()) note_read(argument);
      match_parameter(call, index);
      visit(argument);
    }
    return;
  }
  out_.calls.push_back({nullptr, &callee});
  const bool is_postfix = call.getNumArgs() == 2 && words_[sign].is(tok::plusplus, tok::minusminus);
  edits_.wrap(span_of(call), operator_name(context_, *callee.function) + "(", ")");
  edits_.replace(sign, is_postfix ? ", 0" : call.getNumArgs() == 2 ? "," : "");
  visit_arguments(*callee.function, {call.getArgs(), call.getNumArgs()});
}

void Rewriter::visit_construction(const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (const auto* named = dyn_cast<clang::CXXTemporaryObjectExpr>(&construction))
    rewrite_type(named->getTypeSourceInfo(), instance_.levels.lookup(named), 0);
  if (Instance* instance = instance_.callees.lookup(&construction)) {
    out_.calls.push_back({&construction, instance});
  } else if (!constructor.isTrivial()) {
    construct_library_type(construction);
  }
  if (construction.isListInitialization() && constructor.getParent()->getName() != "dim3") {
    for (const Expr* each : construction.arguments()) convert_in_braces(*each);
  }
  visit_arguments(constructor, {construction.getArgs(), construction.getNumArgs()});
}

void Rewriter::construct_library_type(const clang::CXXConstructExpr& construction) {
  const clang::QualType type = construction.getType();
  const clang::SourceRange brackets = construction.getParenOrBraceRange();
  std::vector<const Expr*> given;
  for (const Expr* each : construction.arguments()) {
    if (!each->isDefaultArgument()) given.push_back(each);
  }
  check_type(type, construction.getExprLoc(), false);
  const bool is_braced = construction.isListInitialization();
  if (is_number(context_, type)) {
    // Nothing converts to a bfloat unasked, and a double or a bfloat converts only to a float.
    const std::string name = metal_type(context_, type);
    if (given.size() != 1 || !is_number(context_, given[0]->getType())) return;
    const bool is_narrow =
        library_class(context_, given[0]->IgnoreImpCasts()->getType()) != nullptr;
    if (name == "half" && !is_narrow && !is_braced && !operands_.contains(&construction)) return;
    if (!written_casts_.contains(&construction)) convert_to(*given[0], type);
    if (is_narrow) convert(*given[0], "float", Need::extra);
  } else if (construction.getConstructor()->getParent()->getName() == "dim3" &&
             construction.getNumArgs() == 3) {
    if (type->isArrayType()) {
      context_.refuse(construction.getExprLoc(),
                      "a dim3 starts as (1, 1, 1), and Metal's uint3 does not; give each element "
                      "a value, or make it an array of uint3");
    }
    if (given.empty()) {
      const unsigned last = span_of(construction).last;
      return brackets.isValid() ? edits_.prepend(last, "1, 1, 1")
                                : edits_.append(last, "(1, 1, 1)");
    }
    const std::string ones = given.size() == 1 ? ", 1, 1" : given.size() == 2 ? ", 1" : "";
    const bool is_bare = brackets.isInvalid() || written_casts_.contains(&construction);
    edits_.wrap({span_of(*given.front()).first, span_of(*given.back()).last},
                is_bare ? "uint3(" : "", ones + (is_bare ? ")" : ""));
    for (const Expr* each : given) {
      if (is_braced && !each->IgnoreImpCasts()->getType()->isUnsignedIntegerType())
        convert(*each, "uint");
    }
  }
}

}  // namespace crosswarp::translation
