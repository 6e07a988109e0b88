#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/translate/analysis/idioms.hpp"
#include "compiler/translate/analysis/types.hpp"
#include "compiler/translate/library/helpers.hpp"
#include "compiler/translate/library/library.hpp"
#include "compiler/translate/rewrite/rewriter.hpp"
#include "core/limits.hpp"

namespace crosswarp::translation {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;

void find_dependent_calls(const clang::Stmt* code, llvm::DenseSet<clang::SourceLocation>& found) {
  if (!code) return;
  const auto* call = dyn_cast<clang::CallExpr>(code);
  if (call && call->isTypeDependent()) found.insert(call->getRParenLoc());
  for (const clang::Stmt* child : code->children()) find_dependent_calls(child, found);
}

// A shuffle's width that no template argument could make other than its default.
bool is_whole_warp(const clang::ParmVarDecl& parameter, const Expr& argument) {
  const Expr* bare = argument.IgnoreImpCasts();
  const auto* name = dyn_cast<clang::DeclRefExpr>(bare);
  const bool is_fixed = name
                            ? name->getDecl()->getDeclContext()->isFileContext()
                            : isa<clang::IntegerLiteral>(bare) && bare == argument.IgnoreImplicit();
  Expr::EvalResult width;
  return parameter.getName() == "width" && is_fixed &&
         bare->EvaluateAsInt(width, parameter.getASTContext()) && width.Val.getInt() == warp_size;
}

// The namespace through which users know the function.
std::string scope_prefix(const clang::FunctionDecl& function) {
  const StringRef scope = namespace_name(function.getDeclContext());
  if (scope == "__cw") return "std::";
  return scope.empty() || scope.starts_with("__") ? "" : scope.str() + "::";
}

}  // namespace

bool Rewriter::depends_on_template(const clang::CallExpr& call) {
  if (!function_ || !function_->isTemplateInstantiation()) return false;
  if (!dependent_calls_)
    find_dependent_calls(pattern_of(*function_).getBody(), dependent_calls_.emplace());
  return dependent_calls_->contains(call.getRParenLoc());
}

std::string Rewriter::key_of(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  std::vector<std::string> types;
  for (unsigned index = 0; index < std::min(written_arguments(call), callee.getNumParams());
       ++index) {
    if (is_whole_warp(*callee.getParamDecl(index), *call.getArg(index))) break;
    if (callee.getParamDecl(index)->getName() == "distance" &&
        is_fixed_below(context_.ast, body(), *call.getArg(index), warp_size)) {
      types.emplace_back("fixed");
      continue;
    }
    const clang::QualType type = callee.getParamDecl(index)->getType().getNonReferenceType();
    const clang::QualType element = type->isPointerType() ? type->getPointeeType() : type;
    const bool is_named = is_number(context_, element) || library_class(context_, element);
    const bool is_generic = llvm::isa_and_nonnull<clang::ClassTemplateSpecializationDecl>(
        library_class(context_, element));
    const std::string name = type->isArrayType() ? "[]"
                             : !is_named         ? "other"
                             : is_generic ? library_class(context_, element)->getNameAsString()
                                          : metal_type(context_, element);
    types.push_back(type->isPointerType()
                        ? fmt::format("{} {}*", space_of(*call.getArg(index), 1), name)
                        : name);
  }
  std::string name = callee.getNameAsString();
  const auto* arguments = callee.getTemplateSpecializationArgs();
  if (arguments && arguments->get(0).getKind() == clang::TemplateArgument::Integral) {
    name += fmt::format("<{}>", arguments->get(0).getAsIntegral().getExtValue());
  }
  return fmt::format("{}{}({}){}", scope_prefix(callee), name, fmt::join(types, ","),
                     depends_on_template(call) ? "?" : "");
}

void Rewriter::call_library(const clang::CallExpr& call, const clang::FunctionDecl& callee) {
  const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  if (const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(&call)) {
    if (operation->isComparisonOp() && components_of(context_, arguments[0]->getType()) != 0) {
      edits_.wrap(span_of(call), context_.metal_name("all") + "(", ")");
    }
    return visit_arguments(callee, arguments);
  }
  const std::string name = callee.getNameAsString();
  if (call_service(call, name)) return;
  for (const clang::ParmVarDecl* each : callee.parameters()) {
    if (each->getType()->isPointerType()) check_type(each->getType(), call.getExprLoc(), false);
  }
  const bool is_cast = scope_prefix(callee) == "std::" && arguments.size() == 1 &&
                       (name == "move" || name == "forward");
  if (is_cast && context_.tells_rvalues) {
    if (name == "forward") return apply("static_cast<decltype(%0)>(%0)", call);
    if (arguments[0]->isLValue() && StringRef(space_of(*arguments[0], 0)) == "thread") {
      bind_reference(*arguments[0]);
      return apply("cuda_move(%0)", call);
    }
  }
  std::optional<Rule> rule = rule_for_call(key_of(call, callee));
  if (!rule && (is_helper(scope_prefix(callee) + name) ||
                (scope_prefix(callee) != "std::" && is_helper(name))))
    rule = Rule{.text = "helper"};
  if (!rule || rule->is_refusal) {
    context_.refuse(
        call.getBeginLoc(),
        rule
            ? rule->text
            : fmt::format("'{}' has no counterpart in Metal; write it with other functions", name));
  }
  StringRef text = rule->text;
  if (!text.consume_front("helper")) return apply(text, call);
  call_helper(call, name, text.ltrim());
}

void Rewriter::call_helper(const clang::CallExpr& call, const std::string& name, StringRef extra) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  const std::string scope = scope_prefix(callee);
  const auto* named = dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (!named)
    context_.refuse(call.getExprLoc(), "to be translated, this call must name its function");
  const unsigned word = words_.at(named->getLocation());
  if (scope == "cooperative_groups::") {
    // The user's alias of the namespace stays.
    context_.helpers.insert_range(
        std::array<std::string, 3>{"cooperative_groups", name, scope + name});
    edits_.replace(word, name);
  } else {
    edits_.replace({span_of(*named).first, word},
                   scope.empty() ? context_.metal_name(name) : scope + name);
  }
  const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  if (name == "tie") context_.tuple_sizes.insert(arguments.size());
  if ((name == "min" || name == "max") && written_arguments(call) != 2)
    context_.helpers.insert("cuda_more_forms");
  if (extra == "&") {
    for (const Expr* each : arguments.take_front(name == "tie" ? arguments.size() : 1))
      edits_.prepend(span_of(*each).first, "&");
  } else if (!extra.empty()) {
    edits_.prepend(words_.at(call.getRParenLoc()),
                   (written_arguments(call) == 0 ? "" : ", ") + fill_in(extra, call));
  }
  visit_arguments(callee, arguments);
}

void Rewriter::call_library_method(const clang::CallExpr& call,
                                   const clang::CXXMethodDecl& method) {
  const llvm::ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
  const auto* member = dyn_cast<clang::CXXMemberCallExpr>(&call);
  if (member && method.isConst()) note_read(member->getImplicitObjectArgument());
  if (method.getParent()->getName().contains("atomic")) {
    const Expr& object = *(member ? member->getImplicitObjectArgument() : arguments.front());
    const auto* atomic = llvm::cast<clang::ClassTemplateSpecializationDecl>(method.getParent());
    const auto values = atomic->getTemplateArgs().asArray();
    const clang::QualType value = values[atomic->getName().starts_with("__") ? 1 : 0].getAsType();
    if (context_.ast.getTypeSize(value) > 32 && !value->isDoubleType())
      context_.refuse(object.getExprLoc(), rule_for_call("atomicAdd(device ulong*)")->text);
    if (!method.getIdentifier()) context_.helpers.insert("cuda_atomic_operators");
  }
  if (method.getIdentifier()) {
    const std::string key =
        fmt::format("{}::{}()", method.getParent()->getName().str(), method.getName().str());
    if (const auto rule = rule_for_call(key); rule && rule->is_refusal)
      context_.refuse(call.getExprLoc(), rule->text);
    context_.helpers.insert(method.getName());
  } else if (isa<clang::CXXConversionDecl>(method) && member &&
             !words_.find(method.getLocation())) {
    if (method.getParent()->getName() == "dim3" || is_number(context_, member->getObjectType())) {
      return visit(member->getImplicitObjectArgument());
    }
  }
  if (isa<clang::CXXOperatorCallExpr>(call)) {
    visit(arguments.front());
    return visit_arguments(method, arguments.drop_front());
  }
  visit(call.getCallee());
  visit_arguments(method, arguments);
}

// Metal's overloads take only arguments of one type, where CUDA's convert them.
void Rewriter::match_parameter(const clang::CallExpr& call, unsigned index) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  const Expr& argument = *call.getArg(index);
  const clang::QualType given = argument.IgnoreUnlessSpelledInSource()->getType();
  const bool may_mix =
      callee.getIdentifier() && (callee.getName() == "min" || callee.getName() == "max");
  const clang::QualType wanted =
      (may_mix ? callee.getReturnType() : callee.getParamDecl(index)->getType())
          .getNonReferenceType();
  if (!is_number(context_, wanted) || library_class(context_, wanted)) return;
  const bool is_promoted = callee.getPrimaryTemplate() && callee.getReturnType()->isDoubleType();
  const std::string type = is_promoted ? "float" : metal_type(context_, wanted);
  const bool is_overloaded =
      !callee.getDeclContext()->lookup(callee.getDeclName()).isSingleResult();
  const bool may_vary =
      depends_on_template(call) && !isa<clang::FloatingLiteral>(argument.IgnoreImplicit());
  if (type == metal_type(context_, given) && (is_overloaded || !may_vary)) return;
  const std::string written =
      is_overloaded && may_vary && !is_promoted ? metal_type(context_, wanted, function_) : type;
  // No instantiation is harmed by a float where the function has no overloads for integers.
  const bool is_real = type == "float" && !may_mix && callee.getIdentifier() &&
                       !llvm::is_contained({"abs", "clamp"}, callee.getName()) &&
                       !callee.getName().starts_with("__shfl");
  convert(argument, written, written == type && !is_real ? Need::essential : Need::extra);
}

}  // namespace crosswarp::translation
